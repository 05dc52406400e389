package dev.tranche.iceberg;

import static java.util.Objects.requireNonNull;

import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Layout;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.DateEncoding;
import dev.tranche.row.ValueText;
import dev.tranche.row.Window;
import dev.tranche.row.WindowUnit;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Tells the window of a table's rows, and from a file's metrics which windows it may have. */
final class TableWindows {
    private static final String UNDATED = new Window.Undated().name();
    private static final int MONTH_LENGTH = "2025-01".length();

    /** The windows that a file may have. The names of one job's dated windows sort as their dates do. */
    record Span(String least, String greatest, boolean mayHaveUndated) {
        static final Span ANY = new Span("", String.valueOf(Character.MAX_VALUE), true);

        static Span of(Window window) {
            return new Span(window.name(), window.name(), false);
        }

        Optional<Window> only() {
            return least.equals(greatest) && !mayHaveUndated ? Window.find(least) : Optional.empty();
        }

        boolean reaches(NavigableSet<String> windows) {
            String first = windows.ceiling(least);
            return first != null && first.compareTo(greatest) <= 0;
        }

        boolean mayHave(Window window) {
            return reaches(new TreeSet<>(Set.of(window.name())))
                    || (mayHaveUndated && window.name().equals(UNDATED));
        }
    }

    private final int position;
    private final int fieldId;
    private final ColumnType type;
    private final @Nullable WindowCalendar calendar;
    private final boolean isOfFiles;

    TableWindows(Layout layout, TableColumns columns) {
        String dates = layout.options().get(Layout.WINDOW_COLUMN);
        String name = dates != null ? dates : layout.options().get(Layout.WINDOW_LABEL);
        position = name == null ? -1 : Column.names(columns.columns()).indexOf(name);
        if (name != null && position < 0) {
            throw new DataRefusedException("The table has lost its column " + name
                    + ", which told each row's window. Export to another folder.");
        }
        fieldId = position < 0 ? -1 : columns.idOf(columns.columns().get(position));
        type = position < 0 ? ColumnType.TEXT : columns.columns().get(position).type();
        Layout.Windows window = layout.window();
        isOfFiles = window == null;
        calendar = dates == null || window == null
                ? null
                : new WindowCalendar(
                        WindowUnit.valueOf(window.every().toUpperCase(Locale.ROOT)),
                        ZoneId.of(window.zone()),
                        type,
                        Optional.ofNullable(layout.options().get(Layout.WINDOW_ENCODING))
                                .map(DateEncoding::valueOf)
                                .orElse(null));
    }

    /** Of the column that tells the window; -1 for a job that has only one. */
    int fieldId() {
        return fieldId;
    }

    /** {@code rows} has the table's columns. */
    void forEachRun(Batch rows, WindowCalendar.Neighbours action) {
        if (position < 0) {
            action.of(new Window.All(), 0, rows.size());
        } else if (calendar != null) {
            calendar.forEachRun(rows.column(position), action);
        } else {
            ColumnVector labels = rows.column(position);
            for (int from = 0, to; from < rows.size(); from = to) {
                to = from + 1;
                while (to < rows.size()
                        && Arrays.equals(
                                labels.bytes(),
                                labels.start(from),
                                labels.end(from),
                                labels.bytes(),
                                labels.start(to),
                                labels.end(to))) {
                    to++;
                }
                action.of(
                        Optional.ofNullable(ValueText.of(labels, from))
                                .flatMap(Window::find)
                                .orElseGet(Window.Undated::new),
                        from,
                        to);
            }
        }
    }

    Span spanOf(DataFile file) {
        return spanOf(new Metrics(
                file.recordCount(), null, null, file.nullValueCounts(), null, file.lowerBounds(), file.upperBounds()));
    }

    Span spanOf(Metrics metrics) {
        if (position < 0) {
            return Span.of(new Window.All());
        }
        Optional<Long> nulls = of(metrics.nullValueCounts());
        if (nulls.equals(Optional.of(metrics.recordCount()))) {
            return Span.of(new Window.Undated());
        }
        Optional<ByteBuffer> lower = of(metrics.lowerBounds());
        Optional<ByteBuffer> upper = of(metrics.upperBounds());
        if (lower.isEmpty() || upper.isEmpty()) {
            return Span.ANY;
        }
        String least = nameOf(lower.get());
        String greatest = nameOf(upper.get());
        boolean mayHaveNulls = !nulls.equals(Optional.of(0L));
        if (calendar == null || lower.equals(upper)) {
            return new Span(least, greatest, mayHaveNulls && !least.equals(UNDATED));
        }
        // Between two days as yyyymmdd lie numbers that are no dates.
        return least.equals(UNDATED) || greatest.equals(UNDATED)
                ? Span.ANY
                : new Span(least, greatest, mayHaveNulls || calendar.encoding() == DateEncoding.YYYYMMDD);
    }

    private <T> Optional<T> of(@Nullable Map<Integer, T> byField) {
        return Optional.ofNullable(byField).map(known -> known.get(fieldId));
    }

    private String nameOf(ByteBuffer bound) {
        ColumnVector value = TableColumns.valueOf(type, bound);
        return calendar == null
                ? requireNonNull(ValueText.of(value, 0))
                : calendar.windowOf(value, 0).name();
    }

    /** Small files with the same answer are made one. Readers can thus always pass over the other months. */
    Optional<String> packOf(Span span) {
        UnaryOperator<String> month = name -> isOfFiles ? "" : name.substring(0, Math.min(name.length(), MONTH_LENGTH));
        return Optional.of(month.apply(span.least())).filter(month.apply(span.greatest())::equals);
    }

    /** One size up from the windows, so that another engine's compaction has files to merge, and no more than it should. */
    private boolean isByMonth() {
        return calendar != null && calendar.unit().compareTo(WindowUnit.DAY) <= 0;
    }

    /** Iceberg partitions only by real dates. Other tables are pruned by their files' metrics alone. */
    private boolean isPartitioned() {
        return calendar != null && type.isTemporal();
    }

    PartitionSpec specFor(Schema schema) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        if (!isPartitioned()) {
            return spec.build();
        }
        String column = schema.findColumnName(fieldId);
        return (isByMonth() ? spec.month(column, "tranche_month") : spec.year(column, "tranche_year")).build();
    }

    /** The partition of a row of a batch of the table's columns, as {@link #specFor} has it. */
    List<@Nullable Object> partitionOf(Batch rows, int row) {
        return isPartitioned() ? partitionOf(rows.column(position), row) : List.of();
    }

    private List<@Nullable Object> partitionOf(ColumnVector dates, int row) {
        if (dates.isNull(row)) {
            return Collections.singletonList(null);
        }
        long day = type.isTimestamp() ? Math.floorDiv(dates.longAt(row), ValueText.MICROS_PER_DAY) : dates.longAt(row);
        return List.of(isByMonth() ? DateTimeUtil.daysToMonths((int) day) : DateTimeUtil.daysToYears((int) day));
    }

    /** Empty if the file has rows of several. Iceberg's months and years are those of UTC. */
    Optional<List<@Nullable Object>> partitionOf(Metrics file) {
        if (!isPartitioned()) {
            return Optional.of(List.of());
        }
        long nulls = of(file.nullValueCounts()).orElseThrow();
        if (nulls > 0) {
            return nulls == file.recordCount() ? Optional.of(Collections.singletonList(null)) : Optional.empty();
        }
        List<@Nullable Object> first =
                partitionOf(TableColumns.valueOf(type, of(file.lowerBounds()).orElseThrow()), 0);
        return Optional.of(first)
                .filter(partitionOf(
                        TableColumns.valueOf(type, of(file.upperBounds()).orElseThrow()), 0)::equals);
    }
}
