package dev.tranche.rejects;

import static java.util.Objects.requireNonNull;

import dev.tranche.database.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Corrects and discards a job's error rows, as an UPDATE by hand would. The caller holds the job's lock. */
public record RejectEdits(ErrorReport report) {
    private static final int COMPARED_BY_THE_DATABASE = 200;

    private ErrorTable table() {
        return report.table();
    }

    /** The row's original stays beside them. */
    public void correct(String id, Map<String, @Nullable String> values) {
        update(values, List.of(id));
    }

    /**
     * Returns how many open rows have the value that this row has in one column, and unless {@code dryRun}, corrects them
     * all or none. NULL is right in most rows, so for it they must have this row's reason too.
     */
    public long correctEverywhere(
            RejectedRow row, String column, @Nullable String value, Path scratchFile, boolean dryRun) {
        String was = Optional.ofNullable(row.values().get(column))
                .map(table()::stored)
                .orElse(null);
        RejectFilter.Condition open =
                new RejectFilter("", "open", was == null ? row.reason() : "", "", OptionalLong.empty()).on(report);
        // Some databases take `a` for `A `, and some compare no long texts, so theirs is only a first choice.
        RejectFilter.Condition candidates = was == null
                ? open.and(table().quoted(column) + " IS NULL")
                : !table().isText(column)
                        ? open
                        : open.and(
                                table().quoted(column) + " LIKE ? ESCAPE '!'",
                                RejectFilter.like(StoredText.cut(was, COMPARED_BY_THE_DATABASE)) + "%");
        var count = new AtomicLong();
        try (var alike = new Scratch(scratchFile, List.of("CREATE TABLE alike (id TEXT)"))) {
            table().stream(
                    List.of(ErrorColumn.ID.columnName(), column),
                    candidates.sql(),
                    candidates.binds(),
                    "",
                    0,
                    found -> {
                        if (Objects.equals(found.get(1), was)) {
                            alike.update("INSERT INTO alike VALUES (?)", found.get(0));
                            count.incrementAndGet();
                        }
                    });
            if (!dryRun) {
                inOneTransaction(() -> alike.inGroups(
                        "SELECT id FROM alike", ids -> update(Collections.singletonMap(column, value), ids)));
            }
        }
        return count.get();
    }

    private void update(Map<String, @Nullable String> values, List<String> ids) {
        var binds = new ArrayList<@Nullable Object>();
        values.forEach((column, value) -> binds.add(value == null ? null : table().stored(value)));
        binds.addAll(ids);
        String sql = table().sql("UPDATE {table} SET ")
                + values.keySet().stream()
                        .map(column -> table().quoted(column) + " = ?")
                        .collect(Collectors.joining(", "))
                + table().sql(" WHERE {STATUS} = 'open' AND " + ErrorTable.idAmong(ids));
        table().session()
                .run(
                        "update the error table " + table().name(),
                        () -> table().session().update(sql, binds.toArray()));
    }

    /** Up to 1,000. */
    public void discard(List<String> ids) {
        discard(RejectFilter.LISTED.on(report).and(ErrorTable.idAmong(ids), ids.toArray()));
    }

    /** False, with nothing changed, unless the filter has just as many listed rows as the user has seen. */
    public boolean discard(RejectFilter filter, long expected) {
        RejectFilter.Condition listed = filter.on(report).and("{STATUS} IN (" + StoredRows.LISTED + ")");
        var found = new AtomicLong();
        table().stream(
                "SELECT COUNT(*) FROM {table} WHERE " + listed.sql(),
                listed.binds(),
                row -> found.set(Long.parseLong(requireNonNull(row.get(0)))));
        if (found.get() == expected && expected > 0) {
            discard(listed);
        }
        return found.get() == expected;
    }

    private void discard(RejectFilter.Condition condition) {
        Session session = table().session();
        session.run(
                "update the error table " + table().name(),
                () -> session.update(
                        table().sql("UPDATE {table} SET {STATUS} = 'discarded' WHERE " + condition.sql()),
                        condition.binds().toArray()));
    }

    /** Closing the session undoes what a failure leaves. */
    private void inOneTransaction(Runnable changes) {
        Session session = table().session();
        session.run("update the error table " + table().name(), () -> {
            session.connection().setAutoCommit(false);
            changes.run();
            session.connection().commit();
        });
    }
}
