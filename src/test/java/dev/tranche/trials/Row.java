package dev.tranche.trials;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A row of the trials' tables. One with a negative {@code n} is to be rejected. */
record Row(int k, LocalDate d, String v, int n) {
    static final String COLUMNS = "k int, d date, v text, n int";
    static final LocalDate FIRST_DAY = LocalDate.of(2025, 1, 1);
    static final int DAYS = 6;

    /** About a hundred rows, each marked with the version. Now and then the last day has none. */
    static List<Row> version(int version, Random random) {
        int days = random.nextInt(4) == 0 ? DAYS - 1 : DAYS;
        return IntStream.range(0, 120)
                .filter(k -> k == 0 || random.nextInt(6) > 0)
                .mapToObj(k -> new Row(
                        k,
                        FIRST_DAY.plusDays(random.nextInt(days)),
                        "v" + version,
                        k == 0 ? -1 : random.nextInt(100) - 8))
                .toList();
    }

    boolean isGood() {
        return n >= 0;
    }

    String line(String header) {
        Map<String, Object> values = Map.of("k", k, "d", d, "v", v, "n", n);
        return Stream.of(header.split(","))
                .map(name -> values.get(name).toString())
                .collect(joining(","));
    }

    static List<String> lines(Collection<Row> rows, boolean good) {
        return rows.stream()
                .filter(row -> row.isGood() == good)
                .map(row -> row.line("k,d,v,n"))
                .sorted()
                .toList();
    }

    static String csv(Collection<Row> rows) {
        return rows.stream().map(row -> row.line("k,d,v,n") + "\n").collect(joining("", "k,d,v,n\n", ""));
    }

    static String insert(Collection<Row> rows) {
        return rows.stream()
                .map(row -> "(%d, '%s', '%s', %d)".formatted(row.k, row.d, row.v, row.n))
                .collect(joining(", ", "INSERT INTO t (k, d, v, n) VALUES ", ""));
    }
}
