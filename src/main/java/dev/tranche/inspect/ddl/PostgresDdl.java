package dev.tranche.inspect.ddl;

import static dev.tranche.inspect.ddl.SqlText.literal;

import dev.tranche.config.Output;
import dev.tranche.database.external.DateMask;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;

/** A file_fdw table. It takes one file or one program, so a program joins the windows. */
final class PostgresDdl {
    private PostgresDdl() {}

    static String of(Feed feed) {
        Output.Csv csv = feed.csv().orElseThrow(() -> feed.refusal("file_fdw does not read Parquet. Add a CSV output"));
        if (!feed.isLocal()) {
            throw feed.refusal(
                    "file_fdw reads the server's own disk. Mount the bucket there, and give the folder's path with --location");
        }
        if (feed.has(ColumnType.Kind.BINARY) && !feed.hasHexPrefix()) {
            throw feed.refusal("it needs \\x before binary values, which is written only for a PostgreSQL consumer."
                    + " Name the table-to-be under the output's `consumer`");
        }
        for (Column column : feed.columns()) {
            // Any other order depends on each reader's DateStyle.
            if (column.type().isTemporal()
                    && !feed.mask(column, DateMask::oracle)
                            .matches("YYYY([-/.]?)MM\\1DD(( |\"T\")HH24:MI(:SS(\\.FF\\d)?)?(TZH:TZM)?)?")) {
                throw feed.refusal(
                        "only dates in ISO order are safe from its DateStyle. Remove csv.date-format and csv.timestamp-format");
            }
        }
        return """
                CREATE EXTENSION IF NOT EXISTS file_fdw;
                CREATE SERVER IF NOT EXISTS tranche_files FOREIGN DATA WRAPPER file_fdw;
                CREATE FOREIGN TABLE %s (
                %s
                ) SERVER tranche_files OPTIONS (
                  program %s,
                  format 'csv', delimiter %s, null %s, encoding 'UTF8'
                );""".formatted(
                        feed.tableName(SqlText::name),
                        feed.eachColumn(column -> SqlText.name(column.name()) + " " + type(column.type())),
                        literal(program(feed, csv)),
                        literal(String.valueOf(csv.delimiter())),
                        literal(csv.nullText()));
    }

    private static String program(Feed feed, Output.Csv csv) {
        long breaksInHeader = String.join("", Column.names(feed.columns()))
                .chars()
                .filter(c -> c == '\n')
                .count();
        String tail = "tail -q -n +" + (csv.header() ? 2 + breaksInHeader : 1);
        // A pipe ends well even if gzip does not, so each file is tested first.
        String command = csv.gzip()
                ? "sh -c " + shell("for f; do gzip -t \"$f\" && gzip -dc \"$f\" | " + tail + " || exit 1; done") + " sh"
                : tail;
        return "find " + shell(feed.location() + "/") + " -type f -name " + shell(feed.fileNames()) + " -exec "
                + command + " {} +";
    }

    private static String shell(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }

    private static String type(ColumnType type) {
        return switch (type.kind()) {
            case INTEGER -> type.size() < 16 ? "smallint" : type.toString();
            case BOOLEAN, DECIMAL, ANY_DECIMAL, DATE -> type.toString();
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            // PostgreSQL would round nanoseconds.
            case TIMESTAMP, TIMESTAMP_TZ -> type.isHeldAsLong() ? type.toString() : "text";
            case TEXT, OTHER -> "text";
            case BINARY -> "bytea";
        };
    }
}
