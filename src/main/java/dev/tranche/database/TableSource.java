package dev.tranche.database;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.Moment;
import dev.tranche.config.Source;
import dev.tranche.config.TableName;
import dev.tranche.config.WindowConfig;
import dev.tranche.plan.Input;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchReader;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's table or query, opened for one run. */
public final class TableSource {
    /** Finding the earliest date costs this share of reading the range, or more, where no index serves it. */
    private static final double SCAN_SHARE = 0.1;

    private static final double INDEX_SEARCH_COST = 25;
    private static final double SMALL_COST = 500;

    private final Instant opened;
    private final List<Session> sessions;
    private final Job job;
    private final String database;
    private final Dialect dialect;
    private final SourceQuery query;
    private final ReaderPool pool;
    private final List<DbColumn> described;
    private final List<Sql> expressions = new ArrayList<>();
    private final int ownColumns;
    private final int allColumns;
    private final int connections;
    private final boolean readsAtOnce;
    private final SourceQuery.@Nullable Dating dating;

    /** Row versions as a column, and what they are comparable under. */
    public record Versions(Input.Read column, String basis) {}

    public static TableSource open(Job job, Reservation reservation, Function<String, Optional<Moment>> parameters) {
        var sessions = new CopyOnWriteArrayList<Session>();
        Supplier<Session> connect = () -> {
            Session session = reservation.open(job.database().orElseThrow().connection());
            sessions.add(session);
            return session;
        };
        Optional<SharedMoment.Loan> loan = reservation.loanFor(job);
        if (loan.isPresent()) {
            SharedMoment.Loan lent = loan.get();
            return lent.use(
                    job.zone(),
                    first -> new TableSource(
                            job,
                            first,
                            sessions,
                            reservation.readers(),
                            parameters,
                            lent.takenAt(),
                            subject -> ReaderPool.inFamily(lent, connect, reservation, job, subject)));
        }
        Session first = connect.get();
        return new TableSource(
                job,
                first,
                sessions,
                reservation.readers(),
                parameters,
                Instant.now(),
                subject -> ReaderPool.begin(first, connect, reservation, job, subject));
    }

    /** In a transaction that is under way, so that it shows what that has done. */
    public static TableSource within(Session transaction, Job job, Function<String, Optional<Moment>> parameters) {
        return new TableSource(
                job,
                transaction,
                List.of(),
                1,
                parameters,
                Instant.now(),
                subject -> ReaderPool.lent(transaction, job.zone(), subject));
    }

    private TableSource(
            Job job,
            Session first,
            List<Session> sessions,
            int connections,
            Function<String, Optional<Moment>> parameters,
            Instant opened,
            Function<Snapshots.Subject, ReaderPool> begin) {
        this.opened = opened;
        this.job = job;
        this.sessions = sessions;
        this.connections = connections;
        dialect = first.dialect();
        database = first.call(
                "read the database's name",
                () -> Objects.requireNonNullElse(first.connection().getCatalog(), ""));
        query = new SourceQuery(first, job, job.database().orElseThrow(), parameters);
        Sql probe = query.probe();
        Snapshots.Subject subject = query.subject(job);
        pool = begin.apply(subject);
        pool.taken().name().map(dialect.snapshots()::asOf).ifPresent(query::readAsOf);
        described = new ArrayList<>(first.call("read the source", () -> first.describe(probe)));
        readsAtOnce = isLent()
                || (hasOneConnection()
                        && !subject.isOneStatement()
                        && first.call(
                                "look at the source's tables",
                                () -> dialect.snapshots().mayDrift(first, subject)));
        allColumns = described.size();
        ownColumns = allColumns - query.computed().size();
        List<DbColumn> own = List.copyOf(described.subList(0, ownColumns));
        refuseRepeatedNames(own);
        own.forEach(column -> expressions.add(Sql.of(first.quote(column.name()))));
        expressions.addAll(query.computed());
        dating = job.window() == null ? null : query.dating(first, own, job.window(), job.zone());
    }

    /** The database's own name, which outlasts a move to another host. Empty where the driver knows none. */
    public String database() {
        return database;
    }

    public String product() {
        return pool.ask(Session::product);
    }

    /** The condition for the rows whose value in a column of whole numbers lies in a range. */
    public Sql between(Input.Read column, long least, long most) {
        return expression(column).add(" BETWEEN " + least + " AND " + most);
    }

    /** Empty for a query. */
    public Optional<TableName> table() {
        return query.table();
    }

    /** Whether all of its statements see the same rows. */
    public boolean isOneMoment() {
        return !readsAtOnce && pool.sharing() != ReaderPool.Sharing.NONE;
    }

    /** Whether all its windows must come from a single statement, since the next may see other rows. */
    public boolean readsAtOnce() {
        return readsAtOnce;
    }

    /** Whether it is read in a load's transaction, which can write nothing while a query is open. */
    private boolean isLent() {
        return pool.sharing() == ReaderPool.Sharing.LENT;
    }

    public boolean hasOneConnection() {
        return pool.sharing() == ReaderPool.Sharing.ONE_CONNECTION;
    }

    /** How long the oldest transaction had been open when the snapshot was taken, where the database shows that. */
    public Optional<Duration> oldestTransaction() {
        return pool.taken().oldestTransaction();
    }

    /** Frees the source's locks, which an `after` statement may need. */
    public void close() {
        sessions.forEach(Session::close);
    }

    /** Leaves the reading to workers, and returns the snapshot that they are to join, if there is one. */
    public Optional<String> standBy() {
        return pool.standBy();
    }

    /** One more than the readers where a spare keeps the snapshot. */
    public static int connectionsFor(Source.Database source, int readers) {
        boolean spare = source.oneMoment()
                && Databases.dialect(source.connection()).snapshots().needsKeeper();
        return mayHaveSeveralReaders(source) ? readers + (spare ? 1 : 0) : 1;
    }

    public static boolean mayHaveSeveralReaders(Source.Database source) {
        return !source.oneMoment()
                || Databases.dialect(source.connection()).snapshots().mayBeShared();
    }

    private static void refuseRepeatedNames(List<DbColumn> columns) {
        var seen = new HashSet<String>();
        for (DbColumn column : columns) {
            if (!seen.add(column.name())) {
                throw new DataRefusedException(
                        "The source query has two columns named " + column.name() + ". Give one another name with AS.");
            }
        }
    }

    public List<Column> columns() {
        return DbColumn.plain(described.subList(0, ownColumns));
    }

    /** The database's own name for the type of a column that is read. */
    public String typeNameOf(Input.Read read) {
        return described.get(read.position()).typeName();
    }

    /** The results of the job's {@code sql:} columns. */
    public List<Column> computed() {
        return DbColumn.plain(described.subList(ownColumns, allColumns));
    }

    /** While the run is being planned. */
    private Input.Read addColumn(Sql expression, DbColumn column) {
        expressions.add(expression);
        described.add(column);
        return new Input.Read(described.size() - 1, column.column());
    }

    /** The date that decides each row's window, as a column to read. */
    public Input.Read dateColumn() {
        return addColumn(Sql.of(requireNonNull(dating).conditions().column()), dating.date());
    }

    /** Empty where the database cannot tell a changed row without reading it. */
    public Optional<Versions> versions() {
        Optional<Versions> declared = declaredVersions();
        if (declared.isPresent()) {
            return declared;
        }
        if (allColumns > ownColumns || readsAtOnce) {
            return Optional.empty();
        }
        return dialect.planner()
                .flatMap(planner -> query.table()
                        .flatMap(table ->
                                ask("look at the source's table", session -> planner.rowVersions(session, table))))
                .map(versions -> new Versions(
                        addColumn(versions.expression(), new DbColumn(new Column("", ColumnType.INT64), "")),
                        versions.basis()));
    }

    /** Those that the job's {@code window.changed-by} gives. */
    public Optional<Versions> declaredVersions() {
        return Optional.ofNullable(job.window())
                .filter(any -> !readsAtOnce)
                .map(WindowConfig::changedBy)
                .map(changedBy -> ask("read `window.changed-by`", session -> {
                    List<DbColumn> columns = described.subList(0, allColumns);
                    // It is not known whether the source's own stamps are in UTC or in the job's zone.
                    LocalDateTime readAt = Collections.min(List.of(
                            LocalDateTime.ofInstant(opened, ZoneOffset.UTC),
                            LocalDateTime.ofInstant(opened, job.zone())));
                    Sql number = ChangedBy.number(session, query, columns, changedBy, readAt);
                    String basis = List.of(
                                    database, changedBy, columns, query.probe().binds())
                            .toString();
                    return new Versions(
                            addColumn(
                                    number,
                                    session.describe(query.probe(number)).get(0)),
                            basis);
                }));
    }

    public Optional<WindowCalendar> calendar() {
        return Optional.ofNullable(dating).map(known -> known.conditions().calendar());
    }

    /** Whether asking for one window costs about as much as asking for all of a period, as it does with no index. */
    public boolean scansForEachWindow(Period period) {
        SourceQuery.Dating known = requireNonNull(dating);
        Optional<QueryPlanner> planner =
                dialect.planner().filter(any -> known.join().isEmpty());
        return ask("plan the reading", session -> {
            if (planner.isPresent()) {
                Sql range = query.select(
                        Sql.of(known.conditions().column()),
                        known,
                        List.of(known.conditions().within(period)));
                double earliest = planner.get()
                        .estimate(session, query.earliest(known, period))
                        .cost();
                // Through an index, an all but empty range costs no more than the search for its start.
                return earliest > INDEX_SEARCH_COST
                        && earliest
                                > SCAN_SHARE
                                        * planner.get().estimate(session, range).cost();
            }
            return !known.conditions().canUseAnIndex()
                    || (query.table().isPresent()
                            && !dialect.leadsAnIndex(
                                    session, query.table().get(), known.column().name()));
        });
    }

    /** The first windows of a period that have rows, or with a lookup, that may have. */
    public List<Window.Dated> occupied(Period period, int most) {
        SourceQuery.Dating known = requireNonNull(dating);
        return pool.ask(session -> known.conditions()
                .calendar()
                .occupied(
                        period,
                        most,
                        rest -> session.firstDate(
                                query.earliest(known, rest), known.conditions().calendar())));
    }

    /** The condition for the rows of these windows. */
    public List<Sql> in(Collection<Window> windows) {
        return dating == null ? List.of() : List.of(dating.conditions().inAny(windows));
    }

    /** The condition for the rows of a period, and for the undated ones unless the job skips them. */
    public List<Sql> inOrUndated(Period period) {
        DateColumn date = requireNonNull(dating).conditions();
        boolean undated = requireNonNull(job.window()).includeUndated();
        if (undated && period.equals(Period.CALENDAR)) {
            return List.of();
        }
        return List.of(
                undated
                        ? date.within(period)
                                .inParentheses()
                                .add(" OR ")
                                .add(date.undated())
                                .inParentheses()
                        : date.within(period));
    }

    public SourceCounts counts() {
        return new SourceCounts(this, pool);
    }

    Sql within(Period period) {
        return requireNonNull(dating).conditions().within(period);
    }

    Sql expression(Input.Read read) {
        return expressions.get(read.position());
    }

    Sql select(Sql columns, List<Sql> conditions) {
        return query.select(columns, dating, conditions);
    }

    public Sql select(List<Input.Read> reads, List<Sql> conditions) {
        List<Sql> columns = reads.stream()
                .map(read -> dialect.selectable(expressions.get(read.position()), described.get(read.position())))
                .toList();
        return query.select(columns.isEmpty() ? Sql.of("NULL") : Sql.join(", ", columns), dating, conditions);
    }

    public String show(Sql sql) {
        return dialect.show(sql);
    }

    public List<String> explain(Sql select) {
        return ask("explain the query", session -> dialect.explain(session, select));
    }

    /**
     * Hands over rows, always in the same order. Each batch has the columns of {@code reads}, and is valid only during
     * the call.
     *
     * @param threads more than one where cores would otherwise stand idle
     */
    public void read(
            List<Input.Read> reads, List<Sql> conditions, long mostRowBytes, int threads, Consumer<Batch> consumer) {
        Sql whole = select(reads, conditions);
        Optional<QueryPlanner.Estimate> estimate = threads == 1
                ? Optional.empty()
                : dialect.planner()
                        .map(planner -> ask("plan the reading", session -> planner.estimate(session, whole)));
        // A small table is read sooner than another connection is opened.
        boolean small = dating == null
                && estimate.filter(known -> known.wholeTable() && known.cost() < SMALL_COST)
                        .isPresent();
        // The one connection goes on to the next window while this thread is still encoding.
        boolean handsOver = hasOneConnection() && job.load() == null && job.parallel() > 1;
        if ((threads == 1 && !handsOver) || small) {
            Function<Session, Sql> reading = reading(reads, whole, mostRowBytes, () -> {}, consumer);
            if (small) {
                pool.ask(reading);
            } else {
                pool.read(reading);
            }
            return;
        }
        List<Sql> stretches = estimate.filter(QueryPlanner.Estimate::wholeTable).isPresent() ? stretches() : List.of();
        Stream<Sql> selects = stretches.size() < 2
                ? Stream.of(whole)
                : stretches.stream()
                        .map(stretch -> select(
                                reads,
                                Stream.concat(conditions.stream(), Stream.of(stretch))
                                        .toList()));
        OrderedReads.run(
                selects.<OrderedReads.Read>map(select ->
                                (connected, sink) -> pool.read(reading(reads, select, mostRowBytes, connected, sink)))
                        .toList(),
                threads,
                consumer);
    }

    private List<Sql> stretches() {
        return query.table()
                .filter(table -> allColumns == ownColumns
                        && connections > 1
                        && pool.sharing() == ReaderPool.Sharing.ONE_SNAPSHOT)
                .map(table -> ask(
                        "plan the reading",
                        session -> dialect.planner().orElseThrow().stretches(session, table)))
                .orElse(List.of());
    }

    private Function<Session, Sql> reading(
            List<Input.Read> reads, Sql select, long mostRowBytes, Runnable connected, Consumer<Batch> consumer) {
        // A select list cannot be empty, even when every column is a constant.
        List<Column> columns = reads.isEmpty()
                ? List.of(new Column("", ColumnType.TEXT))
                : reads.stream().map(Input.Read::column).toList();
        return session -> {
            connected.run();
            try (BatchReader reader =
                    session.call("read rows", () -> dialect.read(session, select, columns, mostRowBytes))) {
                for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                    consumer.accept(batch);
                }
            }
            return select;
        };
    }

    /** {@code action} completes "Cannot ..." if it fails. */
    public <T> T ask(String action, Question<T> question) {
        return pool.ask(session -> session.call(action, () -> question.of(session)));
    }

    @FunctionalInterface
    public interface Question<T> {
        T of(Session session) throws SQLException;
    }
}
