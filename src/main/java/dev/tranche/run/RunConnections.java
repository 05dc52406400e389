package dev.tranche.run;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Moment;
import dev.tranche.config.Rule;
import dev.tranche.config.Source;
import dev.tranche.database.Reservation;
import dev.tranche.database.Session;
import dev.tranche.database.TableSource;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.RuleBook;
import java.nio.file.Path;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** All the connections that one try at a run holds, reserved together. */
public final class RunConnections implements RuleBook.Surroundings, AutoCloseable {
    /** For {@code sql} rules on files that are exported, where the job has no database at all. */
    private static final ConnectionConfig EMBEDDED =
            new ConnectionConfig("(embedded H2)", "jdbc:h2:mem:", Map.of(), Integer.MAX_VALUE, null);

    private final Run run;
    private final Reservation reservation;
    private final RuleBook rules;
    private final Set<Session> forErrors = ConcurrentHashMap.newKeySet();
    private final Map<ConnectionConfig, Session> sessions = new HashMap<>();

    public RunConnections(Run run, int readers) {
        this.run = run;
        Job job = run.job();
        // Rules ask a load's own connection where they can, and so see what its `before` statements did.
        var shared = new LinkedHashSet<ConnectionConfig>();
        Optional.ofNullable(job.load()).map(LoadConfig::connection).ifPresent(shared::add);
        for (Rule rule : job.rules()) {
            if (rule.test() instanceof Rule.References references) {
                shared.add(references.connection());
            } else if (rule.test() instanceof Rule.Condition) {
                shared.add(conditionsConnection());
            }
        }
        Stream<ConnectionConfig> forHooks = job.before().stream()
                .map(Job.Hook::connection)
                .distinct()
                .filter(hook -> job.load() != null
                        && !shared.contains(hook)
                        && !job.database().map(Source.Database::connection).equals(Optional.of(hook)));
        ConnectionConfig source = readers == 0
                ? null
                : job.database().map(Source.Database::connection).orElse(null);
        List<ConnectionConfig> needed = Stream.of(shared.stream(), forHooks, Stream.of(errorsConnection()))
                .flatMap(each -> each)
                .toList();
        int wantedReaders = source == null ? 0 : TableSource.connectionsFor(source, readers);
        reservation = run.cancellation()
                .interruptibly(() -> run.workspace().databases().reserve(needed, source, wantedReaders));
        run.cancellation().onCancel(() -> reservation.cancel(session -> !forErrors.contains(session)));
        rules = new RuleBook(job, this);
    }

    private ConnectionConfig errorsConnection() {
        return run.workspace().ledger().connectionOf(run.job().errors().table());
    }

    public Session openForErrors() {
        Session session = reservation.open(errorsConnection());
        forErrors.add(session);
        return session;
    }

    /** For a `before` statement, which is done before the source and the rules take their connections. */
    void borrow(ConnectionConfig connection, Consumer<Session> work) {
        try (Session session = reservation.open(connection)) {
            work.accept(session);
        }
    }

    synchronized void closeSession(ConnectionConfig connection) {
        Optional.ofNullable(sessions.remove(connection)).ifPresent(Session::close);
    }

    public TableSource openSource() {
        return new TableSource(run.job(), reservation, this::parameter);
    }

    RowChecker checker(List<RowChecker.Destination> destinations) {
        return new RowChecker(destinations, run.job().zone(), rules::bind);
    }

    @Override
    public synchronized Session session(ConnectionConfig connection) {
        return sessions.computeIfAbsent(connection, config -> {
            Session session = reservation.open(config);
            LoadConfig load = run.job().load();
            if (load == null || !load.connection().equals(config)) {
                session.run(
                        "start reading",
                        () -> session.dialect().beginReading(session, run.job().zone()));
            }
            return session;
        });
    }

    @Override
    public ConnectionConfig conditionsConnection() {
        LoadConfig load = run.job().load();
        return load != null
                ? load.connection()
                : run.job().database().map(Source.Database::connection).orElse(EMBEDDED);
    }

    @Override
    public Temporal parameter(String name) {
        return run.parameters().bind(name);
    }

    @Override
    public Optional<Moment> evaluate(String rule, String dateExpression) {
        return run.parameters().evaluate(rule, dateExpression);
    }

    @Override
    public Path newSpoolFile() {
        return run.spool().newFile();
    }

    @Override
    public void close() {
        rules.close();
        reservation.close();
    }
}
