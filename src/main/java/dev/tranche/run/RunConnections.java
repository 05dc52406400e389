package dev.tranche.run;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Moment;
import dev.tranche.config.Rule;
import dev.tranche.config.Source;
import dev.tranche.database.Databases;
import dev.tranche.database.Reservation;
import dev.tranche.database.Session;
import dev.tranche.database.SharedMoment;
import dev.tranche.database.TableSource;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.RuleBook;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** All the connections that one try at a run holds, reserved together. */
public final class RunConnections implements RuleBook.Context, AutoCloseable {
    /** For {@code sql} rules on files that are exported, where the job has no database at all. */
    private static final ConnectionConfig EMBEDDED =
            new ConnectionConfig("(embedded H2)", "jdbc:h2:mem:", Map.of(), Integer.MAX_VALUE, null);

    private final JobContext context;
    private final Reservation reservation;

    private final RuleBook rules;
    private final Set<Session> forErrors;
    private final Map<ConnectionConfig, Session> sessions;

    /** Whether the connections are those of several loads in one transaction, and outlast this. */
    private final boolean lent;

    public RunConnections(JobContext context, int readers) {
        this(context, readers, List.of());
    }

    /** {@code more} has an entry for each further connection to reserve. */
    public RunConnections(JobContext context, int readers, List<ConnectionConfig> more) {
        this(context, reserve(context, readers, more));
    }

    public RunConnections(JobContext context, Reservation reservation) {
        this(context, reservation, ConcurrentHashMap.newKeySet(), new HashMap<>(), false);
    }

    /** For loads that take turns on the same connections. */
    public static RunConnections together(List<JobContext> loads) {
        JobContext first = loads.get(0);
        var needed = new ArrayList<ConnectionConfig>();
        for (JobContext load : loads) {
            var more = new ArrayList<>(besideTheReaders(load));
            needed.forEach(more::remove);
            needed.addAll(more);
        }
        loads.stream()
                .filter(load -> momentOf(load).isEmpty())
                .forEach(load -> needed.add(load.job().database().orElseThrow().connection()));
        Databases databases = first.workspace().databases();
        return new RunConnections(
                first,
                first.cancellation()
                        .interruptibly(() -> first.moment()
                                .map(moment -> databases.reserveInFamily(needed, moment, 1))
                                .orElseGet(() -> databases.reserve(needed, null, 0))
                                .of(first.job().name())));
    }

    /** With the rules of one of those loads. */
    public RunConnections lendTo(JobContext load) {
        return new RunConnections(load, reservation, forErrors, sessions, true);
    }

    private static Optional<SharedMoment> momentOf(JobContext context) {
        return context.moment().filter(moment -> moment.includes(context.job()));
    }

    private RunConnections(
            JobContext context,
            Reservation reservation,
            Set<Session> forErrors,
            Map<ConnectionConfig, Session> sessions,
            boolean lent) {
        this.context = context;
        this.reservation = reservation;
        this.forErrors = forErrors;
        this.sessions = sessions;
        this.lent = lent;
        context.cancellation().onCancel(() -> reservation.cancel(session -> !forErrors.contains(session)));
        rules = new RuleBook(context.job(), this);
    }

    private static Reservation reserve(JobContext context, int readers, List<ConnectionConfig> more) {
        Source.Database source = readers == 0 ? null : context.job().database().orElse(null);
        List<ConnectionConfig> needed =
                Stream.concat(besideTheReaders(context).stream(), more.stream()).toList();
        int wantedReaders = source == null ? 0 : TableSource.connectionsFor(source, readers);
        Databases databases = context.workspace().databases();
        // A load reads on one connection, and a family's needs no other to keep its moment.
        int inFamily = context.job().load() == null ? wantedReaders : 1;
        return context.cancellation()
                .interruptibly(() -> momentOf(context)
                        .map(moment -> databases.reserveInFamily(needed, moment, inFamily))
                        .orElseGet(() ->
                                databases.reserve(needed, source == null ? null : source.connection(), wantedReaders)))
                .of(context.job().name());
    }

    /** An entry for each connection that a run needs at once, apart from those that read its source. */
    public static List<ConnectionConfig> besideTheReaders(JobContext context) {
        Job job = context.job();
        Set<ConnectionConfig> shared = shared(job);
        Stream<ConnectionConfig> forHooks = job.before().stream()
                .map(Job.Hook::connection)
                .distinct()
                .filter(hook -> job.load() != null
                        && !shared.contains(hook)
                        && !job.database().map(Source.Database::connection).equals(Optional.of(hook)));
        return Stream.of(shared.stream(), forHooks, Stream.of(errorsConnection(context)))
                .flatMap(each -> each)
                .toList();
    }

    /** Rules ask a load's own connection where they can, and so see what its {@code before} statements did. */
    public static Set<ConnectionConfig> shared(Job job) {
        var shared = new LinkedHashSet<ConnectionConfig>();
        Optional.ofNullable(job.load()).map(LoadConfig::connection).ifPresent(shared::add);
        for (Rule rule : job.rules()) {
            if (rule.check() instanceof Rule.References references) {
                shared.add(references.connection());
            } else if (rule.check() instanceof Rule.Condition) {
                shared.add(conditionsConnection(job));
            }
        }
        return shared;
    }

    private static ConnectionConfig errorsConnection(JobContext context) {
        return context.workspace().ledger().connectionOf(context.job().errors().table());
    }

    public Session openForErrors() {
        Optional<Session> open =
                forErrors.stream().filter(any -> lent).filter(Session::isAlive).findFirst();
        if (open.isPresent()) {
            return open.get();
        }
        Session session = reservation.open(errorsConnection(context));
        forErrors.add(session);
        return session;
    }

    /** For a `before` statement, which is done before the source and the rules take their connections. */
    public Session borrow(ConnectionConfig connection) {
        return reservation.open(connection);
    }

    public synchronized void closeSession(ConnectionConfig connection) {
        Optional.ofNullable(sessions.remove(connection)).ifPresent(Session::close);
    }

    public TableSource openSource() {
        return openSource(context.parameters()::parameter);
    }

    public TableSource openSource(Function<String, Optional<Moment>> parameters) {
        return TableSource.open(context.job(), reservation, parameters);
    }

    public RowChecker checker(List<RowChecker.Destination> destinations) {
        return new RowChecker(destinations, context.job().zone(), rules::bind);
    }

    @Override
    public synchronized Session session(ConnectionConfig connection) {
        return sessions.computeIfAbsent(connection, config -> {
            Session session = reservation.open(config);
            LoadConfig load = context.job().load();
            if (load == null || !load.connection().equals(config)) {
                session.run(
                        "start reading",
                        () -> session.dialect()
                                .beginReading(session, context.job().zone()));
            }
            return session;
        });
    }

    @Override
    public ConnectionConfig conditionsConnection() {
        return conditionsConnection(context.job());
    }

    private static ConnectionConfig conditionsConnection(Job job) {
        LoadConfig load = job.load();
        return load != null
                ? load.connection()
                : job.database().map(Source.Database::connection).orElse(EMBEDDED);
    }

    @Override
    public Optional<Moment> parameter(String name) {
        return context.parameters().parameter(name);
    }

    @Override
    public Optional<Moment> evaluate(String rule, String dateExpression) {
        return context.parameters().evaluate(rule, dateExpression);
    }

    @Override
    public Path newSpoolFile() {
        return context.spool().newFile();
    }

    @Override
    public void close() {
        rules.close();
        if (!lent) {
            reservation.close();
        }
    }
}
