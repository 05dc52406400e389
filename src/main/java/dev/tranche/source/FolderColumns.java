package dev.tranche.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.format.Expectation;
import dev.tranche.format.FileRows;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.Names;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file's rows with the columns that its {@code name=value} folders give, as in a Hive table. A column of its own comes first. */
record FolderColumns(FileRows file, Map<String, String> added, BiFunction<String, ColumnType, Conversion> spelling)
        implements FileRows {
    private static final Pattern FOLDER = Pattern.compile("(?<![^/])([^/=]+)=([^/]*)/");
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    /** Those that the job has a use for. Exports write {@code year=2025}, and their readers need no such column. */
    static Map<String, String> of(String place, Expectation expected) {
        var values = new LinkedHashMap<String, String>();
        FOLDER.matcher(place)
                .results()
                .filter(folder -> expected.isComplete()
                        ? expected.find(decoded(folder.group(1))).isPresent()
                        : !expected.ignores(decoded(folder.group(1))))
                .forEach(folder -> values.put(decoded(folder.group(1)), decoded(folder.group(2))));
        return values;
    }

    private static String decoded(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    static FileRows around(
            FileRows file, Map<String, String> values, BiFunction<String, ColumnType, Conversion> spelling) {
        var added = new LinkedHashMap<>(values);
        added.keySet()
                .removeIf(name ->
                        !Names.matching(name, file.columns(), Column::name).isEmpty());
        return added.isEmpty() ? file : new FolderColumns(file, added, spelling);
    }

    @Override
    public List<Column> columns() {
        return Stream.concat(
                        file.columns().stream(), added.keySet().stream().map(name -> new Column(name, ColumnType.TEXT)))
                .toList();
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = file.next();
        if (batch == null) {
            return null;
        }
        var columns = new ArrayList<>(batch.columns());
        for (String value : added.values()) {
            ColumnVector one = ColumnVector.ofText(value);
            var all = new ColumnVector(ColumnType.TEXT, batch.size());
            while (all.size() < batch.size()) {
                if (value.isEmpty() || value.equals(NULL)) {
                    all.addNull();
                } else {
                    all.addFrom(one, 0);
                }
            }
            columns.add(all);
        }
        return new Batch(columns, batch.size());
    }

    @Override
    public Conversion respelling(String column, ColumnType target) {
        return added.containsKey(column) ? spelling.apply(column, target) : file.respelling(column, target);
    }

    @Override
    public long lineOf(int row) {
        return file.lineOf(row);
    }

    @Override
    public String entry() {
        return file.entry();
    }

    @Override
    public List<BadLine> badLines() {
        return file.badLines();
    }

    @Override
    public long emptyRows() {
        return file.emptyRows();
    }

    @Override
    public void close() {
        file.close();
    }
}
