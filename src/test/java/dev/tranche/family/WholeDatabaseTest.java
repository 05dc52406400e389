package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import dev.tranche.testing.Vendor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A month of nights, each from the one file that {@code init} wrote, while the source is being changed. */
@Tag("server")
class WholeDatabaseTest {
    /** The month's quiet nights are left to the long trials. */
    private static final List<Integer> NIGHTS = Boolean.getBoolean("tranche.all-nights")
            ? IntStream.rangeClosed(1, 30).boxed().toList()
            : List.of(1, 5, 9, 13, 19, 21, 22, 23);

    private static final int NIGHT_OF_FOREIGN_KEYS = 21;

    @TempDir
    private Path folder;

    private TestProject project(Shop shop, String more) {
        var project = new TestProject(folder);
        project.write(
                "config/tranche.yaml",
                "stores: {lake: {url: ./lake}}\nconnections:\n  erp: {" + shop.db.settings() + "}\n" + more);
        return project;
    }

    @ParameterizedTest
    @CsvSource({"MARIADB, POSTGRES", "POSTGRES, MARIADB"})
    void aMirrorEqualsItsSourceAtOneMoment(Vendor from, Vendor to) {
        var shop = new Shop(from);
        try (TestDatabase source = shop.db;
                TestDatabase target = to.newDatabase()) {
            TestProject project = project(shop, "  warehouse: {" + target.settings() + "}\n");
            target.execute(to == Vendor.POSTGRES ? "SET TIME ZONE 'UTC'" : "SET time_zone = '+00:00'");
            project.tranche("init", "--connection", "erp", "--table", "*", "--load", "warehouse")
                    .succeeded();
            assertThat(project.tranche("check", "erp").succeeded().out()).contains("CREATE TABLE");
            assertThat(target.tables()).isEmpty();

            liveThrough(shop, project, table -> Shop.contents(target, table), night -> {
                if (night == NIGHT_OF_FOREIGN_KEYS) {
                    // MariaDB cannot defer the key that closes the cycle.
                    if (to == Vendor.POSTGRES) {
                        target.execute(Shop.FOREIGN_KEYS.get(0) + " DEFERRABLE");
                    }
                    Shop.FOREIGN_KEYS.stream().skip(1).forEach(target::execute);
                    target.execute("CREATE UNIQUE INDEX one_address ON customer (email)");
                }
            });

            assertThat(source.count("orders")).isEqualTo(target.count("orders"));
            assertThat(target.tables())
                    .noneMatch(table -> table.toLowerCase(Locale.ROOT).endsWith("_err") || table.contains("2024"));
        }
    }

    @Test
    void aLakeEqualsItsSourceAtOneMoment() {
        var shop = new Shop(Vendor.POSTGRES);
        try (TestDatabase source = shop.db;
                TestDatabase duck = TestDatabase.duckDb()) {
            TestProject project = project(shop, "");
            project.tranche("init", "--connection", "erp", "--table", "public.*", "--job", "erp")
                    .succeeded();

            liveThrough(
                    shop,
                    project,
                    table -> table.equals("never_used") && source.count(table) == 0
                            ? project.files("lake/erp/" + table)
                            : Shop.contents(
                                    duck, "read_parquet('" + project.path("lake/erp/" + table) + "/*.parquet')"),
                    night -> {});
        }
    }

    private static void liveThrough(
            Shop shop, TestProject project, Function<String, List<String>> delivered, IntConsumer everyEvening) {
        int nightsWithWritesDuringTheRun = 0;
        for (int night : NIGHTS) {
            shop.change(night);
            everyEvening.accept(night);
            int before = shop.tick();
            var ended = new AtomicBoolean();
            CompletableFuture<Void> clerk = CompletableFuture.runAsync(() -> {
                for (int trades = 0; !ended.get() && trades < 8; trades++) {
                    shop.trade();
                    LockSupport.parkNanos(Duration.ofMillis(40).toNanos());
                }
            });
            TestProject.Result run = project.tranche("run", "erp");
            ended.set(true);
            clerk.join();

            assertThat(run.exit()).as("night " + night + ": " + run.err()).isZero();
            assertThat(run.out())
                    .contains("erp: " + shop.tables.size() + " tables, " + shop.tables.size() + " succeeded.");
            assertThat(run.err().contains("coupon is new in family erp")).isEqualTo(night == 13);
            int moment = Integer.parseInt(delivered.apply("clock").get(0).substring(2));
            assertThat(moment).isGreaterThanOrEqualTo(before);
            nightsWithWritesDuringTheRun += moment < shop.tick() ? 1 : 0;
            for (String table : shop.tables) {
                assertThat(delivered.apply(table.toLowerCase(Locale.ROOT).replace(' ', '_')))
                        .as(table + " in night " + night)
                        .isEqualTo(shop.at(moment).get(table));
            }
        }
        assertThat(nightsWithWritesDuringTheRun).isPositive();
        project.tranche("run", "erp").succeeded();
        project.tranche("verify", "erp.*").succeeded();
    }
}
