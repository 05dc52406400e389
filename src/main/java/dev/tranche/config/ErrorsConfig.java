package dev.tranche.config;

import static dev.tranche.config.Key.optional;

/** Where a job's rejected rows go, and how many it may have. */
public record ErrorsConfig(RejectLimit limit, TableLocation table, String tag) {
    static final Shape.Section KEYS = Shape.section(
            optional(
                            "limit",
                            Shape.TEXT,
                            "The most rows that may be rejected: a count, a percentage such as `0.5%`, or `unlimited`.")
                    .byDefault("0"),
            optional("table", Shape.TABLE, "The error table.")
                    .otherwise("`TABLE_ERR` beside a load's target, `JOB_ERR` for an export"),
            optional("tag", Shape.TEXT, "What `ORA_ERR_TAG$` holds.").otherwise("the job's name"),
            optional("connection", Shape.CONNECTION, "The database of an export's error table, not allowed in a load.")
                    .otherwise("the ledger's database"));
}
