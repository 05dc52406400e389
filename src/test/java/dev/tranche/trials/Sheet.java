package dev.tranche.trials;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A CSV file's content, with its rows sorted. */
record Sheet(String header, List<String> rows) {
    static final List<String> LAYOUTS = List.of("k,d,v,n", "n,v,k,d");

    static Sheet parse(String text) {
        return new Sheet(
                text.lines().findFirst().orElse(""),
                text.lines().skip(1).sorted().toList());
    }

    static String otherLayout(String header) {
        return LAYOUTS.get(1 - LAYOUTS.indexOf(header));
    }

    /** What the folder {@code out} should hold for these rows, by key. */
    static Map<String, Sheet> of(Collection<Row> rows, String header) {
        var sheets = new TreeMap<String, Sheet>();
        rows.stream()
                .filter(Row::isGood)
                .collect(groupingBy(Row::d))
                .forEach((day, ofDay) -> sheets.put(
                        "out/" + day + ".csv",
                        new Sheet(
                                header,
                                ofDay.stream()
                                        .map(row -> row.line(header))
                                        .sorted()
                                        .toList())));
        return sheets;
    }
}
