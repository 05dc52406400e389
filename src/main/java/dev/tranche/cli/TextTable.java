package dev.tranche.cli;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lines up columns, numbers to the right. */
final class TextTable {
    private static final int WIDEST = 100;

    private TextTable() {}

    static List<String> lines(List<String> header, List<List<?>> rows) {
        List<List<?>> all = Stream.concat(Stream.of(header), rows.stream()).toList();
        List<StringBuilder> lines = all.stream().map(row -> new StringBuilder()).toList();
        for (int column = 0; column < header.size(); column++) {
            int index = column;
            List<String> cells = all.stream().map(row -> cell(row.get(index))).toList();
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            boolean numeric = rows.stream().anyMatch(row -> row.get(index) instanceof Number);
            for (int row = 0; row < all.size(); row++) {
                String padding = " ".repeat(width - cells.get(row).length());
                lines.get(row).append("  ").append(numeric ? padding + cells.get(row) : cells.get(row) + padding);
            }
        }
        return lines.stream().map(line -> line.toString().stripTrailing()).toList();
    }

    private static String cell(@Nullable Object value) {
        String text = value == null ? "" : value.toString().replaceAll("\\s*[\\r\\n\\t]\\s*", " ");
        return text.length() > WIDEST ? text.substring(0, WIDEST - 3) + "..." : text;
    }
}
