package dev.tranche.inspect.ddl;

import static dev.tranche.inspect.ddl.SqlText.literal;
import static dev.tranche.inspect.ddl.SqlText.name;

import dev.tranche.config.Output;
import dev.tranche.database.external.DateMask;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.util.Optional;

/** A view over the files, with all of DuckDB's guessing turned off. */
final class DuckDbDdl {
    private DuckDbDdl() {}

    static String of(Feed feed) {
        String files = literal(feed.location().replaceAll("[*?\\[]", "[$0]")
                + (feed.partitions().isEmpty() ? "/" : "/**/")
                + feed.fileNames());
        String reader = feed.csv()
                .map(csv -> csvReader(feed, csv, files))
                .orElse("read_parquet(" + files + ", union_by_name = true, hive_partitioning = false)");
        return (feed.isLocal() ? "" : SqlText.note("Needs a secret for the bucket: see CREATE SECRET (TYPE s3)."))
                + "CREATE VIEW " + feed.tableName(SqlText::name) + " AS SELECT\n"
                + feed.eachColumn(column ->
                        value(feed, column).map(value -> value + " AS ").orElse("") + name(column.name()))
                + "\nFROM " + reader + ";";
    }

    private static String csvReader(Feed feed, Output.Csv csv, String files) {
        return """
                read_csv(%s,
                  auto_detect = false, hive_partitioning = false, header = %s, delim = %s, quote = '"', escape = '"',
                  new_line = '\\n', nullstr = %s, allow_quoted_nulls = false, columns = {
                %s
                })""".formatted(
                        files,
                        csv.header(),
                        literal(String.valueOf(csv.delimiter())),
                        literal(csv.nullText()),
                        feed.eachColumn(column -> literal(column.name()) + ": "
                                + literal(value(feed, column).isPresent() ? "varchar" : type(column.type()))));
    }

    /** Present for a column that is read as text and then converted. */
    private static Optional<String> value(Feed feed, Column column) {
        String field = name(column.name());
        ColumnType type = column.type();
        return feed.csv().flatMap(csv -> {
            if (type.kind() == ColumnType.Kind.BINARY) {
                return Optional.of("unhex(" + (feed.hasHexPrefix() ? "substr(" + field + ", 3)" : field) + ")");
            }
            if (!type.isTemporal() || (!type.isHeldAsLong() && csv.patternFor(type) == null)) {
                return Optional.empty();
            }
            // Left to itself, DuckDB's CSV reader drops a trailing BC.
            if (csv.patternFor(type) == null) {
                return Optional.of(
                        "CAST(regexp_replace(" + field + ", '^(\\S+)(.*) BC$', '\\1 (BC)\\2') AS " + type(type) + ")");
            }
            return Optional.of("CAST(strptime(" + field + ", " + literal(feed.mask(column, DateMask::strftime))
                    + ") AS " + type(type) + ")");
        });
    }

    private static String type(ColumnType type) {
        return SqlText.type(
                type, !type.isHeldAsLong() ? "varchar" : type.isZoned() ? "timestamptz" : "timestamp", "blob");
    }
}
