package dev.tranche.rejects;

import static java.util.Objects.requireNonNull;

import dev.tranche.database.Session;
import dev.tranche.database.sqlite.SqliteDialect;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Deletes a job's error rows for good: those of a person, or those that are old and need nothing more. */
public record ErrorRemoval(ErrorTable table, String job) {
    private static final int IDS_PER_STATEMENT = 500;
    private static final List<ErrorColumn> CONTROLS =
            List.of(ErrorColumn.ID, ErrorColumn.KIND, ErrorColumn.MESSAGE, ErrorColumn.ORIGINAL);

    /** Empty where the job has never had an error row. */
    public List<String> columns() {
        return table.hasRowsOfTranche() ? table.dataColumns() : List.of();
    }

    /**
     * The ids of the rows, in any status, that match as they are now or as they were rejected.
     *
     * @param byValues is given a text for each of {@link #columns}
     * @param byLine is given the text of a line that could not be split
     */
    public List<String> find(Predicate<List<@Nullable String>> byValues, Predicate<String> byLine) {
        List<String> columns = columns();
        var ids = new ArrayList<String>();
        table.stream(
                Stream.concat(CONTROLS.stream().map(ErrorColumn::columnName), columns.stream())
                        .toList(),
                "{JOB} = ?",
                List.of(job),
                "",
                0,
                row -> {
                    row.replaceAll(value -> value == null ? null : StoredText.unescape(value));
                    boolean isLine = Reject.Kind.LINE.toString().equals(row.get(1))
                            || String.valueOf(Reject.Kind.LINE.code()).equals(row.get(1));
                    Optional<Original> original =
                            Optional.ofNullable(row.get(3)).map(Original::parse);
                    if (byValues.test(row.subList(CONTROLS.size(), row.size()))
                            || original.filter(was -> byValues.test(valuesOf(was, columns)))
                                    .isPresent()
                            || Stream.concat(
                                            Stream.ofNullable(isLine ? row.get(2) : null),
                                            original.map(was -> was.value("ERR$$$_LINE")).stream())
                                    .anyMatch(byLine)) {
                        ids.add(requireNonNull(row.get(0)));
                    }
                });
        return ids;
    }

    /** The original has the target's spelling of each name, and the error table its database's. */
    private static List<@Nullable String> valuesOf(Original original, List<String> columns) {
        var byName = new TreeMap<String, @Nullable String>(String.CASE_INSENSITIVE_ORDER);
        original.values()
                .properties()
                .forEach(value -> byName.put(value.getKey(), value.getValue().textValue()));
        var values = new ArrayList<@Nullable String>();
        columns.forEach(column -> values.add(byName.get(column)));
        return values;
    }

    public void delete(List<String> ids) {
        Session session = table.session();
        session.run("delete from the error table " + table.name(), () -> {
            for (int from = 0; from < ids.size(); from += IDS_PER_STATEMENT) {
                List<String> some = ids.subList(from, Math.min(ids.size(), from + IDS_PER_STATEMENT));
                session.update(table.sql("DELETE FROM {table} WHERE " + ErrorTable.idAmong(some)), some.toArray());
            }
            // The project's own file keeps deleted rows, and earlier versions of changed ones, in free pages and in its
            // log.
            if (table.hasRowsOfTranche() && session.dialect() instanceof SqliteDialect) {
                session.command("VACUUM");
                if (session.query("PRAGMA wal_checkpoint(TRUNCATE)", busy -> busy.getBoolean(1))
                        .contains(true)) {
                    throw new SQLException("another process is reading it, so its log still has the deleted rows");
                }
            }
        });
    }

    /**
     * Returns how many rows are, or in a dry run would be, deleted.
     *
     * @param keepsCorrections whether later loads use the replayed rows
     */
    public long expire(Instant before, boolean keepsCorrections, boolean dryRun) {
        if (!table.hasRowsOfTranche()) {
            return 0;
        }
        Session session = table.session();
        String logged = table.has(ErrorColumn.REPLAYED_AT.columnName())
                ? "COALESCE({REPLAYED_AT}, {LOGGED_AT})"
                : "{LOGGED_AT}";
        String old = table.sql(" FROM {table} WHERE {JOB} = ? AND {STATUS} IN ('superseded', 'discarded', 'reported'"
                + (keepsCorrections ? "" : ", 'replayed'") + ") AND " + logged + " < ?");
        OffsetDateTime time = before.atOffset(ZoneOffset.UTC);
        Object cutoff = table.find(ErrorColumn.LOGGED_AT.columnName())
                        .orElseThrow()
                        .type()
                        .isZoned()
                ? time
                : time.toLocalDateTime();
        return session.call(
                "prune the error table " + table.name(),
                () -> dryRun
                        ? session.query("SELECT COUNT(*)" + old, row -> row.getLong(1), job, cutoff)
                                .get(0)
                        : (long) session.update("DELETE" + old, job, cutoff));
    }
}
