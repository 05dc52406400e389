package dev.tranche.rejects;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Which of a job's error rows are meant. An empty text is no condition.
 *
 * @param search is found in any value, origin, id, reason or message, in any letter case
 * @param status with none, the rows that want attention
 * @param origin a window or a file
 */
public record RejectFilter(String search, String status, String reason, String origin, OptionalLong run) {
    public static final RejectFilter LISTED = new RejectFilter("", "", "", "", OptionalLong.empty());

    /** A condition with the slots of {@link ErrorTable#sql}, and its values. */
    record Condition(String sql, List<Object> binds) {
        Condition and(String more, Object... values) {
            return new Condition(
                    sql + " AND " + more,
                    Stream.concat(binds.stream(), Stream.of(values)).toList());
        }
    }

    Condition on(ErrorReport report) {
        Condition all = inAnyStatus(report);
        Condition some =
                status.isEmpty() ? all.and("{STATUS} IN (" + StoredRows.LISTED + ")") : all.and("{STATUS} = ?", status);
        return reason.isEmpty() ? some : some.and("{REASON} = ?", report.table().stored(reason));
    }

    /** Whatever its {@code status} and {@code reason}. */
    Condition inAnyStatus(ErrorReport report) {
        ErrorTable table = report.table();
        var condition = new Condition(report.current(), List.of(report.job(), report.lastRun()));
        if (run.isPresent()) {
            condition = condition.and("{RUN} = ?", run.getAsLong());
        }
        if (!origin.isEmpty()) {
            condition = condition.and(
                    "({ORIGIN} = ? OR {ORIGIN} LIKE ? ESCAPE '!' OR {ORIGIN} LIKE ? ESCAPE '!')",
                    table.stored(origin),
                    like(table.stored(origin)) + ":%",
                    like(table.stored(Origins.entry(origin, ""))) + "%");
        }
        return search.isEmpty() ? condition : searching(table, condition);
    }

    private Condition searching(ErrorTable table, Condition condition) {
        String text = table.stored(search);
        boolean isAscii = text.chars().allMatch(character -> character < 128);
        boolean hasLetters = text.codePoints().anyMatch(Character::isLetter);
        // Lowering a million texts by a locale's rules takes several times as long as the scan itself.
        List<String> tests = Stream.concat(
                        table.dataColumns().stream(),
                        Stream.of(ErrorColumn.ORIGIN, ErrorColumn.ID, ErrorColumn.REASON, ErrorColumn.MESSAGE)
                                .map(ErrorColumn::columnName))
                .filter(table::isText)
                .map(table::quoted)
                .map(column -> !hasLetters
                        ? column + " LIKE ? ESCAPE '!'"
                        : isAscii
                                ? "LOWER(" + table.session().dialect().withoutLocale(column) + ") LIKE ? ESCAPE '!'"
                                : "LOWER(" + column + ") LIKE LOWER(?) ESCAPE '!'")
                .toList();
        String pattern = "%" + like(isAscii ? text.toLowerCase(Locale.ROOT) : text) + "%";
        return condition.and(
                "(" + String.join(" OR ", tests) + ")",
                Collections.nCopies(tests.size(), pattern).toArray());
    }

    /** SQL Server reads a bracket as the start of a set, and Oracle lets none be escaped, so it stands for any character. */
    static String like(String text) {
        return text.replaceAll("[!%_]", "!$0").replace('[', '_');
    }
}
