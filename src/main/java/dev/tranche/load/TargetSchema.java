package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableDesign;
import dev.tranche.database.TableSource;
import dev.tranche.database.TargetTable;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.Widening;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import dev.tranche.row.Sha256;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The statements that make a load's target, or let it hold what the source has now. None drops or narrows anything. */
public final class TargetSchema {
    private static final int LONGEST_INDEX_STEM = 20;
    private static final int SHORT_TEXT = 40;
    private static final int MOST_REPLANS = 3;

    /** The load can go on without a {@code widening}, since a value that does not fit rejects its row. */
    private record Statement(String sql, boolean widening) {}

    private final JobContext context;
    private final Session session;
    private final TableDesign design;
    private final WantedTable wanted;
    private final List<String> sourceColumns;
    private final List<Statement> statements = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final TableName table;
    private final boolean exists;

    /** The session is not in a transaction: on most databases these statements would commit it. */
    public static TargetSchema plan(JobContext context, RunConnections connections, Session session) {
        TableSource source = connections.openSource();
        try {
            return new TargetSchema(
                    context,
                    session,
                    WantedTable.of(context.job(), source, session),
                    Column.names(source.columns()),
                    false);
        } finally {
            source.close();
        }
    }

    private TargetSchema(
            JobContext context, Session session, WantedTable wanted, List<String> sourceColumns, boolean crowded) {
        this.context = context;
        this.session = session;
        this.wanted = wanted;
        this.sourceColumns = sourceColumns;
        design = session.dialect().design();
        var catalog = new Catalog(session);
        TableName configured = requireNonNull(context.job().load()).table();
        Optional<TableName> found = catalog.find(configured);
        exists = found.isPresent();
        table = found.orElseGet(() -> catalog.toCreate(configured));
        session.run("plan the columns of " + table, () -> {
            if (exists) {
                planChanges(TargetTable.of(session, table));
            } else {
                planCreation(crowded);
            }
        });
    }

    public TableName table() {
        return table;
    }

    public List<Mapping> mappings() {
        return wanted.columns().stream().map(WantedTable.WantedColumn::mapping).toList();
    }

    public List<String> statements() {
        return statements.stream().map(Statement::sql).toList();
    }

    /** What the user is told when the statements are run, and so only once. */
    public List<String> notes() {
        return notes;
    }

    /** Where a row of so many bounded texts is too long for the database, the longer ones lose their bounds. */
    private void planCreation(boolean crowded) throws SQLException {
        if (!session.dialect().takesTableName(session, table.name())) {
            throw new ConfigException("The name " + table + " is too long for " + session.config()
                    + ". Give it another with `load.table`.");
        }
        String schema = table.schema();
        if (schema != null && !design.hasSchema(session, schema)) {
            add(design.createSchema(session, schema));
        }
        var parts = new ArrayList<String>();
        for (WantedTable.WantedColumn column : wanted.columns()) {
            ColumnType type = column.wanted().type();
            boolean unbounded = crowded
                    && type.kind() == ColumnType.Kind.TEXT
                    && type.size() > SHORT_TEXT
                    && column.wanted().indexed() == 0;
            parts.add(session.quote(column.name()) + " " + typeFor(column, unbounded ? ColumnType.TEXT : type)
                    + (column.required() ? " NOT NULL" : " NULL"));
        }
        if (!wanted.key().isEmpty()) {
            parts.add("PRIMARY KEY (" + session.list(wanted.key(), "%s", ", ") + ")");
        }
        add("CREATE TABLE " + session.quote(table) + " (\n  " + String.join(",\n  ", parts) + "\n)" + design.options());
        wanted.date().ifPresent(date -> {
            String stem = table.name().replaceAll("\\W", "");
            String index = stem.substring(0, Math.min(stem.length(), LONGEST_INDEX_STEM)) + "_"
                    + Sha256.of(table.name()).substring(0, 8);
            add("CREATE INDEX " + session.quote(session.fold(index)) + " ON " + session.quote(table) + " ("
                    + session.quote(date) + ")");
        });
    }

    private void planChanges(TargetTable target) throws SQLException {
        var unfilled = new ArrayList<>(target.columns());
        for (WantedTable.WantedColumn column : wanted.columns()) {
            Optional<DbColumn> present = Names.matching(column.name(), target.columns(), DbColumn::name).stream()
                    .findFirst();
            if (present.isEmpty()) {
                add("ALTER TABLE " + session.quote(table) + " ADD " + session.quote(column.name()) + " "
                        + typeFor(column, column.wanted().type()) + " NULL");
            } else {
                unfilled.remove(present.get());
                if (present.get().filling() != DbColumn.Filling.GENERATED) {
                    planWidening(column, present.get(), target);
                }
            }
        }
        if (!unfilled.isEmpty()) {
            planLosses(unfilled, LoadCoverage.read(context, target).columns());
        }
    }

    private void planWidening(WantedTable.WantedColumn column, DbColumn present, TargetTable target)
            throws SQLException {
        ColumnType type = column.wanted().type();
        ColumnType needed =
                counterpart(column, type).map(TableDesign.Counterpart::holds).orElse(type);
        if (type.kind() == ColumnType.Kind.TEXT
                && !present.type().isTextual()
                && column.mapping().config().type() == null) {
            throw new DataRefusedException(
                    column.name() + " is text in the source and " + present.typeName() + " in " + table
                            + ", which would not keep its values as they are written. Make it text there, or convert it with `columns: {"
                            + column.name() + ": {type: \"" + present.type() + "\"}}`.");
        }
        Optional<String> wider = Widening.of(present.type(), needed)
                .map(both -> both.equals(needed) ? type : both)
                .filter(both -> counterpart(column, both).isPresent())
                .map(both -> typeFor(column, both));
        if (wider.isPresent()) {
            statements.add(new Statement(design.widen(session, table, present, wider.get()), true));
        }

        if (!present.column().nullable()
                && !column.required()
                && column.declaredNullable()
                && !target.primaryKey().contains(present.name())) {
            statements.add(new Statement(design.allowNull(session, table, present, wider), true));
        }
    }

    /** {@code filledLast} are the columns that the job's last load filled. */
    private void planLosses(List<DbColumn> unfilled, Set<String> filledLast) throws SQLException {
        List<DbColumn> lost = unfilled.stream()
                .filter(column -> filledLast.contains(column.name()))
                .toList();
        List<String> vanished = DbColumn.names(lost).stream()
                .filter(name ->
                        Names.matching(name, sourceColumns, each -> each).isEmpty())
                .toList();
        List<String> appeared = wanted.columns().stream()
                .map(WantedTable.WantedColumn::name)
                .filter(name -> Names.matching(name, filledLast, each -> each).isEmpty())
                .toList();
        if (!vanished.isEmpty() && !appeared.isEmpty() && !context.has(RunRequest.Flag.FORCE)) {
            throw new DataRefusedException("The source has lost " + Suggestions.some(vanished) + " and gained "
                    + Suggestions.some(appeared)
                    + ". If that is a rename, map it with `columns: {" + vanished.get(0) + ": " + appeared.get(0)
                    + "}`, or " + table
                    + " would keep stale values under the old name. If not, run once with --force.");
        }
        for (DbColumn column : lost) {
            notes.add(column.name() + " of " + table
                    + " is no longer filled. It is NULL in each row that is inserted or replaced from now on.");
            if (!column.column().nullable() && column.filling() == DbColumn.Filling.NONE) {
                add(design.allowNull(session, table, column, Optional.empty()));
            }
        }
    }

    private void add(String sql) {
        statements.add(new Statement(sql, false));
    }

    private Optional<TableDesign.Counterpart> counterpart(WantedTable.WantedColumn column, ColumnType type) {
        TableDesign.Wanted asRead = column.wanted();
        return column.ownType()
                .filter(own -> type.equals(asRead.type()))
                .flatMap(own -> TableDesign.Counterpart.exact(own, type))
                .or(() ->
                        design.counterpart(session, new TableDesign.Wanted(type, asRead.special(), asRead.indexed())));
    }

    private String typeFor(WantedTable.WantedColumn column, ColumnType type) {
        String name = column.mapping().target().name();
        String cure = "`columns: {" + name + ": {type: "
                + (type.isZoned() && type.scale() <= ColumnType.MICRO_DIGITS ? "timestamp" : "text") + "}}`";
        String what =
                name + " is " + type + (type.kind() == ColumnType.Kind.OTHER ? " (" + column.sourceType() + ")" : "");
        TableDesign.Counterpart found = counterpart(column, type)
                .orElseThrow(() -> new ConfigException(what + ", which has no exact counterpart on " + session.config()
                        + ". Keep every digit with " + cure + ", or give it a narrower `type` and `round`."));
        if (!found.limit().isEmpty()) {
            notes.add(what + ", and in " + table + " is " + found.sql() + ", which holds " + found.limit()
                    + ". Any other value rejects its row"
                    + (column.wanted().indexed() > 0 && !type.isTemporal() ? "." : "; " + cure + " takes them all."));
        }
        return found.sql();
    }

    void apply() {
        apply(MOST_REPLANS);
    }

    private void apply(int replans) {
        for (Statement statement : statements) {
            try {
                session.execute(Sql.of(statement.sql()));
            } catch (SQLException refused) {
                boolean crowded =
                        !exists && session.dialect().widthLimit(refused).isPresent();
                // Another job may have got there first.
                var now = new TargetSchema(context, session, wanted, sourceColumns, crowded);
                if (!now.statements.contains(statement) && replans > 0) {
                    now.apply(replans - 1);
                    return;
                }
                TrancheException problem = session.failure(
                        "change " + table + " (" + statement.sql().replaceAll("\\s*\\n\\s*", " ") + ")", refused);
                String advice = problem.getMessage()
                                .replaceFirst(
                                        "\\. Grant its user SELECT.*",
                                        ". Grant its user CREATE on the schema, and let it own the table")
                                .replaceFirst("\\.?$", ".")
                        + " `tranche ddl " + context.job().name()
                        + " --for target` prints the statements for someone who may run them.";
                if (!statement.widening() || problem.isOutage()) {
                    throw problem.reworded(advice);
                }
                context.warn("Values that do not fit will reject their rows. " + advice);
            }
        }
        notes.forEach(context::warn);
    }
}
