package dev.tranche.inspect.ddl;

import static dev.tranche.inspect.ddl.SqlText.escapedLiteral;
import static dev.tranche.inspect.ddl.SqlText.literal;
import static dev.tranche.inspect.ddl.SqlText.name;
import static dev.tranche.inspect.ddl.SqlText.note;
import static java.util.stream.Collectors.joining;

import dev.tranche.config.Output;
import dev.tranche.config.StoreConfig;
import dev.tranche.row.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Trino and Athena. Their CSV tables know only text, so a view over one gives the types, by casts that can fail. */
final class HiveDdl {
    private HiveDdl() {}

    static String trino(Feed feed) {
        refuseMisreadCsv(feed);
        var properties = new ArrayList<>(List.of(
                "external_location = " + literal((feed.isLocal() ? "file://" : "") + feed.location() + "/"),
                "format = " + (feed.csv().isPresent() ? "'CSV'" : "'PARQUET'")));
        feed.csv().ifPresent(csv -> {
            properties.add("csv_separator = " + literal(String.valueOf(csv.delimiter()))
                    + ", csv_quote = '\"', csv_escape = U&'\\0001'");
            if (csv.header()) {
                properties.add("skip_header_line_count = 1");
            }
        });
        String sync = "";
        if (!feed.partitions().isEmpty()) {
            properties.add(feed.partitions().stream()
                    .map(SqlText::literal)
                    .collect(joining(", ", "partitioned_by = ARRAY[", "]")));
            String schema = feed.table().schema();
            sync = "\n" + note("After every run that adds a window:") + "CALL system.sync_partition_metadata("
                    + (schema == null ? "current_schema" : literal(schema)) + ", "
                    + literal(files(feed).table().name()) + ", 'FULL');";
        }
        return notes(
                        feed,
                        "Timestamps are cut to milliseconds unless the catalog has hive.timestamp-precision=MICROSECONDS.")
                + "CREATE TABLE " + files(feed).tableName(SqlText::name) + " (\n"
                + feed.eachColumn(column -> name(column.name()) + " "
                        + (feed.csv().isPresent()
                                ? "varchar"
                                : SqlText.type(column.type(), "timestamp(6)", "varbinary")))
                + feed.partitions().stream()
                        .map(level -> ",\n  " + name(level) + " varchar")
                        .collect(joining())
                + "\n) WITH (\n  " + String.join(",\n  ", properties) + "\n);" + sync + view(feed);
    }

    /** Athena reads subfolders, so a Hive layout needs no partitions, and no repair after each run. */
    static String athena(Feed feed) {
        feed.requireBucket();
        if (!feed.location().startsWith("s3://")
                || (feed.output().store() instanceof StoreConfig.S3 s3
                        && s3.endpoint() != null
                        && feed.location().equals(Ddl.locationOf(feed.output()))
                        && !s3.endpoint().toString().contains(".amazonaws.com"))) {
            throw feed.refusal("Athena reads only Amazon S3. Give the s3:// URL of a copy there with --location");
        }
        refuseMisreadCsv(feed);
        String format = feed.csv()
                .map(csv ->
                        "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'\nWITH SERDEPROPERTIES ('separatorChar' = "
                                + escapedLiteral(String.valueOf(csv.delimiter()))
                                + ", 'quoteChar' = '\"', 'escapeChar' = '\\001')\nSTORED AS TEXTFILE")
                .orElse("STORED AS PARQUET");
        return notes(feed, "Athena shows Parquet timestamps to the millisecond.")
                + "CREATE EXTERNAL TABLE " + files(feed).tableName(HiveDdl::backticks) + " (\n"
                + feed.eachColumn(column -> backticks(column.name()) + " "
                        + (feed.csv().isPresent() ? "string" : athenaType(column.type())))
                + "\n)\n" + format + "\nLOCATION " + escapedLiteral(feed.location() + "/")
                + (feed.csv().filter(Output.Csv::header).isPresent()
                        ? "\nTBLPROPERTIES ('skip.header.line.count' = '1');"
                        : ";")
                + view(feed);
    }

    private static String athenaType(ColumnType type) {
        String name = SqlText.type(type, "timestamp", "binary");
        return Map.of("varchar", "string", "real", "float", "integer", "int").getOrDefault(name, name);
    }

    private static String backticks(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    private static void refuseMisreadCsv(Feed feed) {
        feed.csv().ifPresent(csv -> {
            if (csv.newlines() == Output.Newlines.KEEP && feed.has(ColumnType.Kind.TEXT)) {
                throw feed.refusal("it takes a line break inside a value for the end of the row, without an error."
                        + " Use Parquet, or set csv.newlines to `space` or `reject`");
            }
            if (feed.columns().stream().anyMatch(column -> csv.patternFor(column.type()) != null)) {
                throw feed.refusal("its casts read only ISO dates. Remove csv.date-format and csv.timestamp-format");
            }
        });
    }

    private static String notes(Feed feed, String aboutTimestamps) {
        if (feed.csv().isPresent()) {
            return feed.has(ColumnType.Kind.TEXT)
                    ? note(
                            "This reader drops quotes first, so text that equals csv.null-text (by default, empty text) is NULL. Parquet keeps them apart.")
                    : "";
        }
        return (feed.columns().stream().anyMatch(column -> column.type().isTimestamp()) ? note(aboutTimestamps) : "")
                + (feed.has(ColumnType.Kind.TIMESTAMP_TZ)
                        ? note("Zoned timestamps arrive without a zone, in UTC.")
                        : "");
    }

    /** The feed under the name of the table that is over the files. */
    private static Feed files(Feed feed) {
        return feed.csv().isEmpty()
                ? feed
                : new Feed(
                        feed.table().sibling(feed.table().name() + "_text"),
                        feed.output(),
                        feed.layout(),
                        feed.columns(),
                        feed.location());
    }

    private static String view(Feed feed) {
        return feed.csv()
                .map(csv -> "\nCREATE VIEW " + feed.tableName(SqlText::name) + " AS SELECT\n"
                        + feed.eachColumn(column -> cast(
                                        feed,
                                        column.type(),
                                        "NULLIF(" + name(column.name()) + ", " + literal(csv.nullText()) + ")")
                                + " AS " + name(column.name()))
                        + "\nFROM " + files(feed).tableName(SqlText::name) + ";")
                .orElse("");
    }

    private static String cast(Feed feed, ColumnType type, String text) {
        if (type.kind() == ColumnType.Kind.BINARY) {
            return "from_hex(" + (feed.hasHexPrefix() ? "substr(" + text + ", 3)" : text) + ")";
        }
        String timestamp = "timestamp(" + type.scale() + ")" + (type.isZoned() ? " with time zone" : "");
        return "CAST(" + text + " AS " + SqlText.type(type, timestamp, "varbinary") + ")";
    }
}
