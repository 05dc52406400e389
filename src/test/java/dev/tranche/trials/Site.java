package dev.tranche.trials;

import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** A project whose database {@code db} and S3 store {@code data} lie behind links that a trial can break. */
final class Site implements AutoCloseable {
    final TestProject project;
    final TestDatabase db;
    final Bucket bucket = new Bucket();
    final Random random;
    private final Link toDatabase;
    private final Link toStore;
    private final List<Tripwire.Request> requests = new CopyOnWriteArrayList<>();
    private final boolean ledgerInDatabase;
    private Tripwire tripwire = Tripwire.none();
    private boolean receiptComplete;

    Site(Path folder, TestDatabase db, long seed, boolean ledgerInDatabase) {
        this.db = db;
        this.ledgerInDatabase = ledgerInDatabase;
        // Neighbouring seeds would begin with nearly the same numbers.
        random = new Random(new SplittableRandom(seed).nextLong());
        project = new TestProject(folder);
        URI address = URI.create(db.url().substring("jdbc:".length()));
        toDatabase = new Link(address.getPort(), start -> decide(false, start));
        toStore = new Link(Bucket.PORT, start -> decide(true, start));
        project.write("config/tranche.yaml", """
                connections:
                  db:
                    url: jdbc:postgresql://127.0.0.1:%d%s?sslmode=disable
                    user: postgres
                    query-timeout: ${TIMEOUT:-60s}
                stores:
                  lake: {url: ./lake}
                  data: {url: "s3://%s", endpoint: "http://127.0.0.1:%d", access-key: %s, secret-key: %5$s}
                server: {settle-time: 1s}
                %s
                """.formatted(
                        toDatabase.port(),
                        address.getPath(),
                        bucket.name,
                        toStore.port(),
                        Bucket.KEY,
                        ledgerInDatabase ? "ledger: {connection: db}" : ""));
    }

    private synchronized Link.Action decide(boolean toStore, String start) {
        boolean commits = start.contains("\0COMMIT\0");
        var request = new Tripwire.Request(toStore, start, commits && receiptComplete);
        receiptComplete = start.contains("SET ROWS_READ") || (receiptComplete && !commits);
        requests.add(request);
        return tripwire.decide(request);
    }

    synchronized Tripwire arm(Tripwire next) {
        receiptComplete = false;
        tripwire = next;
        requests.clear();
        return next;
    }

    /** Since the site was last armed. */
    List<Tripwire.Request> requests() {
        return List.copyOf(requests);
    }

    /** Strikes any one of the requests of a kind that a run usually makes. */
    Tripwire armAtRandom(List<Tripwire.Request> usual, Predicate<Tripwire.Request> kind, Link.Action action) {
        return arm(new Tripwire(
                kind, 1 + random.nextInt((int) usual.stream().filter(kind).count()), action));
    }

    List<String> ledgerRows(String select) {
        return ledgerInDatabase ? db.rows(select) : project.ledgerRows(select);
    }

    /** The rows of a table, or of part of one, as sorted lines. */
    List<String> lines(String from) {
        return db.rows("SELECT concat_ws(',', k, d, v, n) FROM " + from).stream()
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        toDatabase.close();
        toStore.close();
        db.close();
    }
}
