package dev.tranche.database.external;

import dev.tranche.config.DatePattern;
import dev.tranche.config.Output;
import dev.tranche.config.TableName;
import dev.tranche.database.Session;
import dev.tranche.row.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The options of a PostgreSQL foreign table that reads files.
 *
 * @param dateStyle the server's, which orders day and month
 */
record FileFdw(Map<String, String> options, String dateStyle) {
    private static final String OPTIONS = """
            SELECT o.option_name, o.option_value
            FROM pg_catalog.pg_foreign_table t
              JOIN pg_catalog.pg_class c ON c.oid = t.ftrelid
              JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
              JOIN pg_catalog.pg_foreign_server s ON s.oid = t.ftserver
              JOIN pg_catalog.pg_foreign_data_wrapper w ON w.oid = s.srvfdw,
              pg_catalog.pg_options_to_table(t.ftoptions) o
            WHERE w.fdwname = 'file_fdw' AND n.nspname = ? AND c.relname = ?
            """;

    /** Commands that pass on whole lines as they are. Any other may rewrite them to suit the table. */
    private static final Pattern HARMLESS =
            Pattern.compile("(?s)(?:(?:/usr)?/bin/)?(?:cat|zcat|gzip|gunzip|tail|find|for|done|exit)(?:\\s.*)?");

    private static final Pattern BETWEEN_COMMANDS = Pattern.compile("[|;&\\n]+|-exec |\\bsh -c |\\bdo ");
    private static final Pattern TAIL_FROM = Pattern.compile("\\btail (?:-q )?(?:-q?n ?)?\\+(\\d{1,6})\\b");

    static Optional<FileFdw> find(Session session, TableName table) {
        return session.call("read the options of " + table, () -> {
            var options = new HashMap<String, String>();
            session.query(OPTIONS, row -> Map.entry(row.getString(1), row.getString(2)), table.schema(), table.name())
                    .forEach(option -> options.put(option.getKey(), option.getValue()));
            return options.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new FileFdw(
                            options,
                            session.query("SHOW DateStyle", row -> row.getString(1))
                                    .get(0)));
        });
    }

    List<String> misreadings(List<Column> columns, Output.Csv csv) {
        String program = options.getOrDefault("program", "");
        if (!BETWEEN_COMMANDS
                .splitAsStream(program.replaceAll("['\"]", ""))
                .allMatch(command ->
                        command.isBlank() || HARMLESS.matcher(command.strip()).matches())) {
            return List.of();
        }
        var found = new Disagreements(csv);
        String format = options.getOrDefault("format", "text");
        found.compare("format", format, "csv");
        if (format.equals("csv")) {
            String quote = options.getOrDefault("quote", "\"");
            found.delimiter(options.getOrDefault("delimiter", ","));
            found.compare("null-text", options.getOrDefault("null", ""), csv.nullText());
            found.compare("quote", quote, "\"");
            found.compare("escape", options.getOrDefault("escape", "\""), "\"");
        }
        String encoding = options.getOrDefault("encoding", "UTF8");
        if (!encoding.matches("(?i)utf[-_]?8|unicode|sql_ascii")) {
            found.compare("encoding", encoding, "UTF8");
        }
        int skipped = options.getOrDefault("header", "false").matches("(?i)false|off|0") ? 0 : 1;
        Matcher tail = TAIL_FROM.matcher(program);
        if (tail.find()) {
            found.skippedLines(skipped + Integer.parseInt(tail.group(1)) - 1);
        } else if (!program.contains("tail ")) {
            found.skippedLines(skipped);
        }
        if (!program.matches("(?s).*\\b(zcat|gzip|gunzip)\\b.*")) {
            found.readsUncompressed();
        }
        columns.stream()
                .map(column -> csv.patternFor(column.type()))
                .filter(Objects::nonNull)
                .map(DatePattern::text)
                .distinct()
                .filter(this::swapsDayAndMonth)
                .forEach(pattern -> found.add("date mask: the files have " + pattern + ", and under DateStyle "
                        + dateStyle + " the table would swap day and month"));
        return found.list();
    }

    private boolean swapsDayAndMonth(String pattern) {
        return pattern.matches((dateStyle.contains("DMY") ? "MM?\\W+dd?" : "dd?\\W+MM?") + "\\W.*")
                || pattern.matches("[yu]+\\W+dd?\\W+MM?(\\W.*)?");
    }
}
