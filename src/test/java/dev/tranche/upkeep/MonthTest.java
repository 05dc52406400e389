package dev.tranche.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.PostgresProjectTest;
import java.time.LocalDate;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A month of nights on a source that changes and purges, kept by someone who compacts, erases, prunes and alters
 * whenever it comes to mind. The lake must always be all that was ever written and not erased. {@code -Dseed} gives another.
 */
class MonthTest extends PostgresProjectTest {
    private static final LocalDate FIRST = LocalDate.of(2025, 1, 20);

    private final Random random = new Random(Long.getLong("seed", 1));

    @Test
    void theLakeIsAllThatWasWrittenAndNotErased() {
        db.execute(
                "CREATE TABLE t (k serial, d date, person text, phone text, n int); CREATE TABLE purged (k int, d date, person text, n bigint)");
        project.job(
                TABLE_T,
                "window: {column: d, every: day, from: today - 4 days, freeze-before: today - 7 days}",
                "columns: {phone: {mask: hmac, key: a-long-secret}}",
                "keep: {retired: 1s, snapshots: 1s, errors: 1s}",
                "export: [{store: lake, folder: pq, format: parquet}, {store: lake, folder: ice, format: iceberg}]");
        for (int night = 0; night < 30; night++) {
            LocalDate today = FIRST.plusDays(night);
            project.at(today.atTime(23, 0).toString());
            change(today);
            if (night == 12) {
                db.execute("ALTER TABLE t ALTER n TYPE bigint, ADD note text");
                project.run().failed(3, "lake:pq", "--rebuild");
                project.run("--rebuild").succeeded();
            } else if (night % 7 == 3) {
                continue;
            }
            project.run().succeeded();
            assertWhole();
            switch (random.nextInt(4)) {
                case 0 -> Lakehouse.compact(project.path("lake/ice"));
                case 1 -> erase("person-" + random.nextInt(9) + "-x");
                case 2 -> project.at("2999-01-01T00:00").tranche("prune").succeeded();
                default -> project.tranche("verify", "job").succeeded();
            }
            assertWhole();
        }
        assertThat(db.count("purged")).isGreaterThan(10);
        assertThat(Everything.having("+49-", project, "lake")).isEmpty();
    }

    private void change(LocalDate today) {
        for (int row = 0; row < 6; row++) {
            db.execute("INSERT INTO t (d, person, phone, n) VALUES (%s, 'person-%d-x', '+49-%2$d', 0)"
                    .formatted(
                            random.nextInt(12) == 0 ? "NULL" : "'" + today.minusDays(random.nextInt(3)) + "'",
                            random.nextInt(9)));
        }
        String recent = " WHERE d >= date '" + today + "' - 2 AND k % 7 = ";
        db.execute(
                "UPDATE t SET n = n + 1, d = '" + today + "'" + recent + random.nextInt(7),
                "DELETE FROM t" + recent + random.nextInt(14),
                "WITH old AS (DELETE FROM t WHERE d < date '" + today
                        + "' - 9 RETURNING k, d, person, n) INSERT INTO purged TABLE old");
    }

    private void erase(String person) {
        Stream.of("t", "purged")
                .forEach(table -> db.execute("DELETE FROM " + table + " WHERE person = '" + person + "'"));
        project.tranche("erase", "job", "--where", "person=" + person, "--yes").succeeded();
        assertThat(Everything.having(person, project, "lake")).isEmpty();
    }

    private void assertWhole() {
        String select = "SELECT k, d, person, n FROM ";
        assertThat(Lakehouse.query(Lakehouse.inFolder(project.path("lake/ice")), select + "t ORDER BY k"))
                .isEqualTo(db.rows(select + "t UNION ALL TABLE purged ORDER BY k"))
                .isEqualTo(parquet(select + "pq ORDER BY k"));
    }
}
