package dev.tranche.database.external;

import dev.tranche.config.Output;
import dev.tranche.config.TableName;
import dev.tranche.database.Session;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** How an Oracle external table reads its files. What the access parameters leave open is not judged. */
record OracleLoader(AccessParameters parameters) {
    private static final String QUERY = "SELECT access_parameters FROM all_external_tables"
            + " WHERE type_name = 'ORACLE_LOADER' AND owner = ? AND table_name = ?";

    static boolean isOracle(Session session) {
        return session.config().url().startsWith("jdbc:oracle:");
    }

    static Optional<OracleLoader> find(Session session, TableName table) {
        if (!isOracle(session)) {
            return Optional.empty();
        }
        return session
                .call(
                        "read the access parameters of " + table,
                        () -> session.query(
                                QUERY,
                                row -> Objects.requireNonNullElse(row.getString(1), ""),
                                table.schema(),
                                table.name()))
                .stream()
                .findFirst()
                .map(text -> new OracleLoader(AccessParameters.parse(text)));
    }

    ExternalTables.Fields fields(List<String> columns) {
        List<String> listed =
                parameters.fields().stream().map(AccessParameters::name).toList();
        boolean byName = Stream.of("FIELD NAMES ALL FILES", "FIELD NAMES FIRST FILE")
                .anyMatch(phrase -> parameters.has(phrase) && !parameters.has(phrase + " IGNORE"));
        return new ExternalTables.Fields(listed.isEmpty() ? columns : listed, byName);
    }

    List<String> misreadings(List<Column> columns, Output.Csv csv) {
        Optional<String> preprocessor = parameters.after("PREPROCESSOR").flatMap(AccessParameters::firstString);
        // Any other program may rewrite the files to suit the table.
        if (preprocessor.filter(program -> !program.matches("g?zcat|gunzip")).isPresent()) {
            return List.of();
        }
        var found = new Disagreements(csv);
        if (preprocessor.isEmpty() && !parameters.has("COMPRESSION")) {
            found.readsUncompressed();
        }
        parameters.value("DELIMITED BY").ifPresent(end -> found.compare("line end", end, "\n"));
        boolean commas = parameters.has("FIELDS CSV") || !parameters.has("FIELDS");
        parameters
                .value("TERMINATED BY")
                .or(() -> commas ? Optional.of(",") : Optional.empty())
                .ifPresent(found::delimiter);
        // LOAD WHEN is a common way to drop the header.
        if (skippedLines() > 0 || !parameters.has("LOAD WHEN")) {
            found.skippedLines(skippedLines());
        }
        if (columns.stream().anyMatch(column -> column.type().isTextual())) {
            found.compare(
                    "quote",
                    anywhere()
                            .flatMap(part -> part.value("ENCLOSED BY").stream())
                            .findFirst()
                            .orElse(parameters.has("FIELDS CSV") ? "\"" : ""),
                    "\"");
        }
        if (anywhere().noneMatch(part -> part.has("NULLIF"))) {
            found.compare("null-text", "", csv.nullText());
        }
        compareOrder(Column.names(columns), found);
        columns.stream()
                .filter(column -> column.type().isTemporal())
                .forEach(column -> compareMask(column, csv, found));
        return found.list();
    }

    private Stream<AccessParameters> anywhere() {
        return Stream.concat(Stream.of(parameters), parameters.fields().stream());
    }

    private int skippedLines() {
        int names = parameters.has("FIELD NAMES") && !parameters.has("FIELD NAMES NONE") ? 1 : 0;
        return Math.max(
                names,
                parameters
                        .value("SKIP")
                        .or(() -> parameters.value("IGNORE_HEADER"))
                        .filter(count -> count.matches("\\d{1,6}"))
                        .map(Integer::parseInt)
                        .orElse(0));
    }

    private void compareOrder(List<String> columns, Disagreements found) {
        ExternalTables.Fields fields = fields(columns);
        var moved = new ArrayList<String>();
        for (int at = 0; at < fields.names().size() && !fields.byName(); at++) {
            List<String> column = Names.matching(fields.names().get(at), columns, name -> name);
            if (column.size() == 1 && columns.indexOf(column.get(0)) != at) {
                moved.add(column.get(0) + " (field " + (at + 1) + ", column " + (columns.indexOf(column.get(0)) + 1)
                        + ")");
            }
        }
        if (!moved.isEmpty()) {
            found.add("field order: the files follow the table's columns, and its field list does not: "
                    + Suggestions.some(moved));
        }
    }

    private void compareMask(Column column, Output.Csv csv, Disagreements found) {
        Optional<String> mask = Names.matching(column.name(), parameters.fields(), AccessParameters::name).stream()
                .map(AccessParameters::withoutName)
                .flatMap(field -> Stream.of("MASK", "DATE", "TIMESTAMP", "ZONE", "TIMEZONE")
                        .flatMap(word -> field.value(word).stream()))
                .findFirst()
                .or(() -> sharedMask(column.type()));
        Optional<String> written = DateMask.of(column.type(), csv).oracle();
        if (mask.isPresent() && written.isPresent() && DateMask.cannotRead(mask.get(), written.get())) {
            found.add("date mask of " + column.name() + ": the table expects `" + mask.get() + "`, the files have `"
                    + written.get() + "` (csv." + (column.type().isTimestamp() ? "timestamp" : "date") + "-format)");
        }
    }

    /** A DATE and a TIMESTAMP(0) look alike from here, so they have a shared mask only if the two cannot differ. */
    private Optional<String> sharedMask(ColumnType type) {
        Optional<String> date = parameters.value("DATE_FORMAT DATE MASK");
        Optional<String> timestamp = parameters.value("DATE_FORMAT TIMESTAMP MASK");
        if (type.isZoned()) {
            return parameters.value("DATE_FORMAT TIMESTAMP WITH TIME ZONE MASK");
        }
        return type.scale() > 0
                ? timestamp
                : date.filter(mask -> timestamp.orElse(mask).equals(mask));
    }
}
