package dev.tranche.rejects;

import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import dev.tranche.row.Sha256;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An error table's shape as its database has it now, and the statements that would give it what a job needs. */
public final class ErrorTable {
    /** What DBMS_ERRLOG gives its data columns. */
    private static final int ORACLES_WIDEST = 4000;

    private static final int MOST_ROWS_FETCHED = 500;
    private static final long MOST_CHARACTERS_FETCHED = 4_000_000;

    /** A column's own name may have braces too. */
    private static final Pattern SLOT = Pattern.compile(Stream.of(ErrorColumn.values())
            .map(ErrorColumn::name)
            .collect(Collectors.joining("|", "\\{(table|", ")}")));

    private final Session session;
    private final TableName name;
    private final List<DbColumn> existing;

    public ErrorTable(Session session, TableName wanted) {
        this.session = session;
        var catalog = new Catalog(session);
        TableName fitting = fitting(session, wanted);
        Optional<TableName> found = catalog.find(fitting);
        name = found.orElseGet(() -> catalog.toCreate(fitting));
        existing = found.map(catalog::columns).orElse(List.of());
    }

    /** A name that is too long keeps its start, and gets a hash of the whole, so that two such names stay apart. */
    private static TableName fitting(Session session, TableName wanted) {
        String ending = "_" + Sha256.of(wanted.name().toLowerCase(Locale.ROOT)).substring(0, 8) + "_ERR";
        return session.call("check the name " + wanted, () -> {
            String start = wanted.name();
            String name = start;
            while (!start.isEmpty() && !session.dialect().takesTableName(session, name)) {
                start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
                name = start + ending;
            }
            return wanted.sibling(name);
        });
    }

    public TableName name() {
        return name;
    }

    Session session() {
        return session;
    }

    /** False also for a table of Oracle's or the user's own that Tranche has not yet written to. */
    boolean hasRowsOfTranche() {
        return has(ErrorColumn.STATUS.columnName());
    }

    public boolean has(String column) {
        return find(column).isPresent();
    }

    Optional<DbColumn> find(String column) {
        return Names.matching(column, existing, DbColumn::name).stream().findFirst();
    }

    boolean isText(String column) {
        return find(column).filter(found -> found.type().isTextual()).isPresent();
    }

    /** A text as this table would hold it. */
    String stored(String text) {
        boolean asciiOnly = text.chars().anyMatch(character -> character > 127)
                && !session.call("ask for the encoding", () -> session.dialect().storesUnicode(session));
        return StoredText.escape(text, asciiOnly);
    }

    List<String> dataColumns() {
        return existing.stream()
                .map(DbColumn::name)
                .filter(column -> !ErrorColumn.isControl(column))
                .toList();
    }

    /** Replaces {@code {table}} and each {@code {STATUS}} or the like with its quoted name. */
    String sql(String template) {
        return SLOT.matcher(template)
                .replaceAll(slot -> Matcher.quoteReplacement(
                        slot.group(1).equals("table")
                                ? session.quote(name)
                                : quoted(ErrorColumn.valueOf(slot.group(1)).columnName())));
    }

    String quoted(String column) {
        return session.quote(find(column).map(DbColumn::name).orElseGet(() -> session.fold(column)));
    }

    /** One for each of the target's columns, renamed where two would differ only in case. */
    static List<Column> dataColumnsFor(List<String> targetColumns) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        var columns = new ArrayList<Column>();
        for (String target : targetColumns) {
            String free = target;
            for (int n = 2; ErrorColumn.isControl(free) || !taken.add(free); n++) {
                free = target + "_" + n;
            }
            columns.add(new Column(free, ColumnType.TEXT));
        }
        return columns;
    }

    private static List<Column> columnsFor(List<String> targetColumns) {
        return Stream.concat(
                        Stream.of(ErrorColumn.values()).map(ErrorColumn::column),
                        dataColumnsFor(targetColumns).stream())
                .toList();
    }

    /** Empty when the table already has a column for everything. */
    public List<String> statementsFor(List<String> targetColumns) {
        List<String> missing = columnsFor(targetColumns).stream()
                .filter(column -> find(column.name()).isEmpty())
                .map(column -> quoted(column.name()) + " " + session.dialect().typeName(column.type()))
                .toList();
        return existing.isEmpty()
                ? List.of("CREATE TABLE " + session.quote(name) + " (" + String.join(", ", missing)
                        + sql(", PRIMARY KEY ({ID}))") + session.dialect().tableOptions())
                : missing.stream()
                        .map(column -> "ALTER TABLE " + session.quote(name) + " ADD " + column)
                        .toList();
    }

    /** What would let an adopted table hold any bad value whole. Tranche does not change columns that are not its own. */
    public List<String> widenings(List<String> targetColumns, String job) {
        var needed = new ArrayList<>(dataColumnsFor(targetColumns));
        needed.add(new Column(ErrorColumn.JOB.columnName(), ColumnType.text(job.length())));
        Stream.of(ErrorColumn.ID, ErrorColumn.ORIGIN, ErrorColumn.STATUS)
                .map(ErrorColumn::column)
                .forEach(needed::add);
        return needed.stream()
                .filter(column -> find(column.name())
                        .filter(have -> isNarrower(have.type(), column.type()))
                        .isPresent())
                .map(column -> session.dialect()
                        .alterType(
                                session.quote(name),
                                quoted(column.name()),
                                session.dialect().typeName(column.type())))
                .toList();
    }

    private static boolean isNarrower(ColumnType have, ColumnType needed) {
        return have.kind() != ColumnType.Kind.TEXT
                || (have.size() > 0 && have.size() < (needed.size() == 0 ? ORACLES_WIDEST : needed.size()));
    }

    /** Of up to 1,000 rows. */
    void change(Session on, RowChange change, List<String> ids) {
        on.run(
                "update the error table " + name,
                () -> on.update(sql(change.statement + " AND " + idAmong(ids)), ids.toArray()));
    }

    static String idAmong(List<String> ids) {
        return "{ID} IN (" + "?, ".repeat(ids.size() - 1) + "?)";
    }

    private static String literally(String text) {
        return text.replaceAll("[!%_]", "!$0");
    }

    /** Discards the listed row that has this id, or else those of the window or file of this name. Returns how many. */
    public int discard(String job, String idOrPart) {
        String discard = "UPDATE {table} SET {STATUS} = 'discarded' WHERE {STATUS} IN (" + StoredRows.LISTED
                + ") AND {JOB} = ? AND ";
        return !hasRowsOfTranche()
                ? 0
                : session.call("update the error table " + name, () -> {
                    int byId = session.update(sql(discard + "{ID} = ?"), job, idOrPart);
                    return byId > 0
                            ? byId
                            : session.update(
                                    sql(
                                            discard
                                                    + "({ORIGIN} = ? OR {ORIGIN} LIKE ? ESCAPE '!' OR {ORIGIN} LIKE ? ESCAPE '!')"),
                                    job,
                                    idOrPart,
                                    literally(idOrPart) + ":%",
                                    literally(Origins.entry(idOrPart, "")) + "%");
                });
    }

    public boolean hasListedRows(String job) {
        var found = new AtomicBoolean();
        stream(
                List.of(ErrorColumn.ID.columnName()),
                "{JOB} = ? AND {STATUS} IN (" + StoredRows.LISTED + ")",
                List.of(job),
                "",
                1,
                row -> found.set(true));
        return found.get();
    }

    /** By run, window or file, and line. Texts of one length sort as the numbers at their ends do. */
    String sourceOrder() {
        String length = session.dialect().lengthFunction();
        return " ORDER BY {RUN}, {DETAIL}, " + length + "({ORIGIN}), {ORIGIN}, " + length + "({ID}), {ID}";
    }

    /** Hands over each row of a query whose values are short. */
    void stream(String select, List<?> binds, Consumer<List<@Nullable String>> action) {
        stream(sql(select), binds, MOST_ROWS_FETCHED, 0, action);
    }

    /**
     * Hands over some columns of each row as text, fetching no more at once than memory holds. A column that the table lacks is NULL.
     *
     * @param most zero for all
     */
    void stream(
            List<String> columns,
            String condition,
            List<?> binds,
            String order,
            int most,
            Consumer<List<@Nullable String>> action) {
        String from = sql(" FROM {table} WHERE " + condition);
        var widest = new AtomicLong(1);
        String lengths = columns.stream()
                .filter(column -> find(column)
                        .map(DbColumn::type)
                        .filter(type -> type.isTextual() && (type.size() == 0 || type.size() > ORACLES_WIDEST))
                        .isPresent())
                .map(column -> "MAX(" + session.dialect().lengthFunction() + "(" + quoted(column) + "))")
                .collect(Collectors.joining(", "));
        if (!lengths.isEmpty()) {
            stream(
                    "SELECT " + lengths + from,
                    binds,
                    1,
                    0,
                    row -> row.forEach(length -> widest.addAndGet(length == null ? 0 : Long.parseLong(length))));
        }
        String select = columns.stream()
                .map(column -> has(column) ? quoted(column) : "NULL")
                .collect(Collectors.joining(", ", "SELECT ", from + sql(order)));
        stream(
                select,
                binds,
                (int) Math.max(1, Math.min(MOST_ROWS_FETCHED, MOST_CHARACTERS_FETCHED / widest.get())),
                most,
                action);
    }

    private void stream(String select, List<?> binds, int atOnce, int most, Consumer<List<@Nullable String>> action) {
        if (hasRowsOfTranche()) {
            session.run("read the error table " + name, () -> session.stream(select, binds, atOnce, most, action));
        }
    }

    /** Creates or extends the table, and returns it as it then is. */
    ErrorTable extendedFor(List<String> targetColumns) {
        List<String> statements = statementsFor(targetColumns);
        for (String statement : statements) {
            try {
                session.execute(Sql.of(statement));
            } catch (SQLException e) {
                // Another job that shares the table may have got there first.
                var now = new ErrorTable(session, name);
                if (!now.statementsFor(targetColumns).contains(statement)) {
                    return now.extendedFor(targetColumns);
                }
                throw session.failure(
                        "prepare the error table " + name + " (`tranche check` prints the statements)", e);
            }
        }
        return statements.isEmpty() ? this : new ErrorTable(session, name);
    }
}
