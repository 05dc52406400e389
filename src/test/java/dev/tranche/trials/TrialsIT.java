package dev.tranche.trials;

import static dev.tranche.trials.Fault.COMMIT_REPLY_LOST;
import static dev.tranche.trials.Fault.COMMIT_REPLY_LOST_THEN_OUTAGE;
import static dev.tranche.trials.Fault.DATABASE_OUTAGE;
import static dev.tranche.trials.Fault.DATABASE_REPLY_CUT;
import static dev.tranche.trials.Fault.DATABASE_REPLY_LOST;
import static dev.tranche.trials.Fault.DATABASE_RESET;
import static dev.tranche.trials.Fault.DATABASE_RESTART;
import static dev.tranche.trials.Fault.DATABASE_STALL;
import static dev.tranche.trials.Fault.ERROR_TABLE_UNWRITABLE;
import static dev.tranche.trials.Fault.SPOOL_DISK_FULL;
import static dev.tranche.trials.Fault.STORE_500;
import static dev.tranche.trials.Fault.STORE_503;
import static dev.tranche.trials.Fault.STORE_REPLY_CUT;
import static dev.tranche.trials.Fault.STORE_RESET;
import static dev.tranche.trials.Fault.STORE_STALL;
import static dev.tranche.trials.Fault.UPLOAD_REPLY_LOST;

import dev.tranche.testing.Postgres;
import dev.tranche.testing.TestDatabase;
import dev.tranche.trials.Workload.Kind;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Crashes, faults, a busy source and random histories, side by side. The long run is {@code .ci/trials}.
 *
 * <p>The seed fixes the data, and which request is struck. The order of threads is still the machine's.
 */
class TrialsIT {
    private static final int KILLS = Integer.getInteger("trials.kills", 7);
    private static final int FAULTS = Integer.getInteger("trials.faults", 24);
    private static final int BUSY_RUNS = Integer.getInteger("trials.busyRuns", 6);
    private static final int STEPS = Integer.getInteger("trials.steps", 30);

    private static final List<Fault> OF_DATABASE = List.of(
            DATABASE_RESET,
            DATABASE_REPLY_LOST,
            DATABASE_REPLY_CUT,
            DATABASE_OUTAGE,
            DATABASE_STALL,
            ERROR_TABLE_UNWRITABLE);
    private static final List<Fault> OF_STORE =
            List.of(STORE_RESET, STORE_REPLY_CUT, STORE_500, STORE_503, UPLOAD_REPLY_LOST);
    private static final List<Fault> OF_COMMIT = List.of(COMMIT_REPLY_LOST, COMMIT_REPLY_LOST_THEN_OUTAGE);
    private static final List<Kind> COMMANDS = List.of(
            Kind.EXPORT, Kind.REBUILD, Kind.ICEBERG, Kind.FILE_LOAD, Kind.TABLE_LOAD, Kind.TABLE_APPEND, Kind.REPLAY);

    private final Lanes lanes = new Lanes();

    @TempDir
    Path folder;

    @Test
    void noRowIsLostDoubledOrChanged() throws IOException, InterruptedException {
        try (var site = new Site(folder.resolve("classes"), Postgres.newDatabase(), 0, false)) {
            Processes.archiveClasses(Kind.EXPORT.at.apply(site));
        }
        try (EmbeddedPostgres restarting = EmbeddedPostgres.builder()
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("synchronous_commit", "on")
                .start()) {
            for (Kind kind : KILLS == 0 ? List.<Kind>of() : List.of(Kind.values())) {
                start(
                        "kills " + kind,
                        false,
                        site -> new CrashTrial(kind, site, lanes).run(share(KILLS, Kind.values().length)));
            }
            if (FAULTS > 0) {
                startFaults();
                startRestarts(restarting);
            }
            for (Kind kind : List.of(Kind.EXPORT, Kind.TABLE_LOAD)) {
                start(
                        "busy " + kind,
                        false,
                        site -> new BusySourceTrial(site, kind.exports(), lanes).run(share(BUSY_RUNS, 2)));
            }
            start("model", false, site -> new ModelTrial(site, lanes).run(STEPS));
            lanes.finish();
        }
    }

    /** The long run has it for itself, with {@code -Dtrials.icebergKills} and {@code -Dtrials.icebergFaults}. */
    @Test
    @EnabledIfSystemProperty(named = "trials.icebergKills", matches = "\\d+")
    void anIcebergTableIsAlwaysWhole() {
        try (var site = new Site(folder.resolve("classes"), Postgres.newDatabase(), 0, false)) {
            Processes.archiveClasses(Kind.ICEBERG.at.apply(site));
        }
        int kills = share(Integer.getInteger("trials.icebergKills"), 4);
        int injected = share(Integer.getInteger("trials.icebergFaults", 0), 4);
        for (int lane = 0; lane < 4; lane++) {
            var faults = new ArrayList<>(OF_STORE);
            faults.addAll(List.of(DATABASE_RESET, DATABASE_REPLY_LOST, DATABASE_OUTAGE));
            Collections.rotate(faults, 2 * lane);
            start("iceberg kills " + lane, false, site -> new CrashTrial(Kind.ICEBERG, site, lanes).run(kills));
            start(
                    "iceberg faults " + lane,
                    false,
                    site -> new FaultTrial(Kind.ICEBERG, site, lanes).run(faults, injected));
        }
        lanes.finish();
    }

    private void startFaults() throws InterruptedException {
        int each = share(FAULTS, 2 * COMMANDS.size());
        int lane = 0;
        for (Kind kind : COMMANDS) {
            for (boolean ledgerInDatabase : List.of(false, true)) {
                var faults = new ArrayList<>(OF_DATABASE);
                faults.addAll(kind.exports() ? OF_STORE : OF_COMMIT);
                // So that the lanes of a short run cover every fault between them.
                Collections.rotate(faults, -3 * lane++);
                start(
                        "faults " + kind + (ledgerInDatabase ? " ledger in PostgreSQL" : ""),
                        ledgerInDatabase,
                        site -> new FaultTrial(kind, site, lanes).run(faults, each));
            }
        }
        if (FaultTrial.canMountSmallDisk()) {
            start(
                    "full disk",
                    false,
                    site -> new FaultTrial(Kind.EXPORT, site, lanes).run(List.of(SPOOL_DISK_FULL), share(FAULTS, 100)));
        } else {
            System.out.println("A full spool disk is not tried: `unshare -Urm` cannot mount a file system here.");
        }
        // Each takes two minutes, which a short run does not have.
        for (Kind kind : FAULTS < 250 ? List.<Kind>of() : List.of(Kind.EXPORT, Kind.REBUILD)) {
            start(
                    "store stalls " + kind,
                    false,
                    site -> new FaultTrial(kind, site, lanes).run(List.of(STORE_STALL), FAULTS / 250));
        }
    }

    /** One after the other, on a server that no other lane uses. */
    private void startRestarts(EmbeddedPostgres server) {
        lanes.start("restarts", seed -> {
            String url = "jdbc:postgresql://127.0.0.1:" + server.getPort() + "/";
            for (Kind kind : FAULTS < 100 ? List.of(Kind.FILE_LOAD) : COMMANDS) {
                String name = kind.name().toLowerCase(Locale.ROOT);
                try (var admin = new TestDatabase(url + "postgres", "postgres", null)) {
                    admin.execute("CREATE DATABASE " + name);
                }
                try (var site = new Site(
                        folder.resolve("restarts " + name),
                        new TestDatabase(url + name, "postgres", null),
                        seed + name.hashCode(),
                        false)) {
                    new FaultTrial(kind, site, lanes).run(List.of(DATABASE_RESTART), share(FAULTS, 100));
                }
            }
        });
    }

    private void start(String name, boolean ledgerInDatabase, Consumer<Site> trial) {
        lanes.start(name, seed -> {
            try (var site = new Site(folder.resolve(name), Postgres.newDatabase(), seed, ledgerInDatabase)) {
                trial.accept(site);
            }
        });
    }

    private static int share(int total, int parts) {
        return (total + parts - 1) / parts;
    }
}
