package dev.tranche.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.row.WindowUnit;
import dev.tranche.testing.AnyDatabaseTest;
import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import dev.tranche.testing.Vendor;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Some nights of a job on a table that is written before, during and after each run, across a change of the clocks and
 * a month's end. Writers keep to the present window and later ones, so every run must leave the whole lake as the
 * source was at one moment. {@code -Dmodel.seed} and {@code -Dmodel.nights} give other and longer histories.
 */
class ExportModelTest extends AnyDatabaseTest {
    enum Shape {
        FREEZING("every: month, freeze-before: start-of-month", WindowUnit.MONTH),
        INCREMENTAL("every: day, from: last-success", WindowUnit.DAY),
        ROLLING("every: day, from: today - 1 day, changed-by: ver", WindowUnit.DAY);

        final String window;
        final WindowUnit unit;

        Shape(String window, WindowUnit unit) {
            this.window = window;
            this.unit = unit;
        }
    }

    private Random random;
    private Shape shape;
    private BusySource source;
    private ZonedDateTime now = ZonedDateTime.of(2025, 10, 24, 12, 0, 0, 0, BusySource.ZONE);

    static Stream<Arguments> jobs() {
        return Stream.of(Vendor.values())
                .flatMap(vendor -> Stream.of(true, false)
                        .flatMap(indexed ->
                                Stream.of(Shape.values()).map(shape -> Arguments.of(vendor, indexed, shape))));
    }

    @ParameterizedTest
    @MethodSource("jobs")
    void theLakeIsTheSourceAtOneMoment(Vendor vendor, boolean indexed, Shape given) throws SQLException {
        shape = given;
        String table = Long.getLong("model.seed", 1) + " " + vendor + " " + indexed;
        random = new Random((table + shape).hashCode());
        start(vendor);
        project.job(
                TABLE_T,
                "time-zone: Europe/Berlin",
                "window: {column: d, " + shape.window + "}",
                UNLIMITED,
                "parallel: 2",
                "export: [{store: lake, folder: out, format: csv}, {store: lake, folder: pq, format: parquet}, {store: lake, folder: ice, format: iceberg}]");
        try (var opened = new BusySource(vendor, db, indexed);
                TestDatabase duck = TestDatabase.duckDb()) {
            source = opened;
            source.insert(now.minusDays(1));
            source.insert(now.plusYears(1));
            source.insertImpossibleDate(YearMonth.of(2026, 5));
            run(duck);
            int nights = Integer.getInteger("model.nights", 10);
            // Starting a JVM is slow, so each table has one of its jobs killed.
            int killed = shape == Shape.values()[Math.floorMod(table.hashCode(), 3)] ? random.nextInt(nights - 2) : -1;
            for (int night = 0; night < nights; night++) {
                night(duck, night == killed, night < nights - 2 && random.nextInt(4) == 0);
            }
            changeHistory(duck);
        }
    }

    private void night(TestDatabase duck, boolean killed, boolean missed) throws SQLException {
        now = now.with(LocalTime.of(23, 59));
        IntStream.range(0, 6).forEach(any -> change());
        source.insert(now);
        if (shape != Shape.FREEZING) {
            source.insertWithoutCommitting(now);
        }
        if (random.nextInt(3) == 0) {
            verify(duck);
        }
        now = now.plusMinutes(6);
        if (now.getDayOfMonth() % 4 == 0) {
            Lakehouse.compact(project.path("lake/ice"));
        }
        if (killed) {
            setClock().runAndKill(() -> !project.manifest("out").get("pending").isEmpty());
        }
        if (killed || !missed) {
            run(duck);
        }
        source.commitLate();
    }

    private void change() {
        LocalDateTime open = shape.unit.floor(now.toLocalDateTime());
        List<Integer> ids = source.rows().keySet().stream()
                .filter(id -> {
                    ZonedDateTime time = source.rows().get(id).time();
                    return id > 2 && (time == null || !time.toLocalDateTime().isBefore(open));
                })
                .toList();
        ZonedDateTime time =
                random.nextInt(8) == 0 ? null : now.plusMinutes(random.nextInt(random.nextBoolean() ? 60 : 6000));
        int id = ids.isEmpty() ? 0 : ids.get(random.nextInt(ids.size()));
        switch (ids.isEmpty() || ids.size() > 60 ? (ids.isEmpty() ? 0 : 4) : random.nextInt(5)) {
            case 0, 1 -> source.insert(time);
            case 2 -> source.update(id, source.rows().get(id).time());
            case 3 -> source.update(id, time);
            default -> source.delete(id);
        }
    }

    private TestProject setClock() {
        return project.at(
                LocalDateTime.ofInstant(now.toInstant(), ZoneOffset.UTC).toString());
    }

    private void run(TestDatabase duck) {
        source.forgetPast();
        var run = CompletableFuture.supplyAsync(setClock()::run);
        while (!run.isDone()) {
            change();
            LockSupport.parkNanos(5_000_000);
        }
        run.join().succeeded();
        Set<String> lake = lake(duck);
        assertThat(source.states())
                .map(this::expected)
                .as("the lake at %s: %s", now, lake)
                .contains(lake);
    }

    private Set<String> expected(Map<Integer, BusySource.Row> rows) {
        return rows.entrySet().stream()
                .map(row -> (row.getValue().time() == null
                                ? "undated"
                                : row.getValue().time().toString().substring(0, shape.unit == WindowUnit.DAY ? 10 : 7))
                        + "|" + row.getKey() + "|" + row.getValue().version())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Each row as its window, id and version. All outputs have the same, and none twice. */
    private Set<String> lake(TestDatabase duck) {
        List<String> csv = project.files("lake/out").stream()
                .flatMap(file -> project.read("lake/out/" + file)
                        .lines()
                        .skip(1)
                        .map(line -> file.replace(".csv", "|")
                                + line.replaceFirst(",", "|").replaceFirst(",.*", "")))
                .sorted()
                .toList();
        assertThat(duck
                        .rows("SELECT parse_filename(filename, true), id, ver FROM read_parquet('"
                                + project.path("lake/pq") + "/*', filename = true)")
                        .stream()
                        .sorted()
                        .toList())
                .isEqualTo(csv);
        assertThat(Lakehouse.query(Lakehouse.inFolder(project.path("lake/ice")), "SELECT id, ver FROM t"))
                .containsExactlyInAnyOrderElementsOf(csv.stream()
                        .map(row -> row.substring(row.indexOf('|') + 1))
                        .toList());
        assertThat(Set.copyOf(csv)).hasSameSizeAs(csv);
        return new TreeSet<>(csv);
    }

    private void verify(TestDatabase duck) {
        TestProject.Result verified = setClock().tranche("verify", "job", "--json");
        assertThat(verified.exit()).as(verified.out()).isEqualTo(lake(duck).equals(expected(source.rows())) ? 0 : 3);
        assertThat(verified.json().at("/outputs/0/total/rejected").asInt()).isEqualTo(source.impossibleDates());
    }

    /** A change to a window that no run looks at any more. */
    private void changeHistory(TestDatabase duck) {
        now = now.plusDays(1);
        setClock().run().succeeded();
        verify(duck);
        if (shape != Shape.FREEZING) {
            source.update(1, source.rows().get(1).time());
            project.run().succeeded();
            assertThat(lake(duck)).isNotEqualTo(expected(source.rows()));
            verify(duck);
        }
    }
}
