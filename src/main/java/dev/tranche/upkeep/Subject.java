package dev.tranche.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.FileReading;
import dev.tranche.config.Job;
import dev.tranche.config.Mask;
import dev.tranche.config.Source;
import dev.tranche.export.PublishedRows;
import dev.tranche.problem.ConfigException;
import dev.tranche.publish.Layout;
import dev.tranche.publish.RowMatch;
import dev.tranche.quality.Masking;
import dev.tranche.quality.OwnSpelling;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Names;
import dev.tranche.row.ValueText;
import dev.tranche.row.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whose rows are to be erased, in one job's names. Each column must have one of its values. No message quotes those. */
final class Subject implements RowMatch {
    /** A hash is of the text with its padding, so each width is tried. */
    private static final int MOST_PADDING = 255;

    private static final Pattern NUMBER_OR_TIME = Pattern.compile("-?\\d+(\\.\\d+)?|\\d{4}-\\d\\d-\\d\\d .*");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /**
     * One column of {@code --where}.
     *
     * @param names what files may call it, the likeliest first
     * @param texts the values, and what the job's mask makes of them
     */
    private record Condition(List<String> names, Set<String> texts, Optional<Mask> mask) {
        /** -1 if there is none. */
        int positionIn(List<String> columns) {
            return names.stream()
                    .flatMap(name -> Names.matching(name, columns, same -> same).stream())
                    .findFirst()
                    .map(columns::indexOf)
                    .orElse(-1);
        }

        /** Those that a column of this type can hold. */
        List<ColumnVector> as(ColumnType type) {
            return texts.stream()
                    .map(text -> OwnSpelling.parser(type).apply(ColumnVector.ofText(text), (row, reason) -> {}))
                    .filter(value -> !value.isNull(0))
                    .toList();
        }

        Function<ColumnVector, BitSet> finder(ColumnType type) {
            if (type.isTextual()) {
                Set<ByteBuffer> wanted = texts.stream()
                        .map(text -> ByteBuffer.wrap(text.getBytes(UTF_8)))
                        .collect(Collectors.toSet());
                return values -> rowsOf(values, row -> isAmong(values, row, wanted));
            }
            Set<Object> wanted =
                    as(type).stream().map(value -> Values.key(value, 0)).collect(Collectors.toSet());
            return values -> rowsOf(values, row -> wanted.contains(Values.key(values, row)));
        }

        /** For text that may stand for a value of any type and scale. */
        Predicate<@Nullable String> inAnyType(Collection<String> spellings) {
            Set<String> wanted = Stream.concat(texts.stream(), spellings.stream())
                    .map(Subject::plain)
                    .collect(Collectors.toSet());
            return text -> text != null && wanted.contains(plain(text));
        }
    }

    private final List<Condition> conditions = new ArrayList<>();

    private final boolean hasFixedWidth;

    Subject(Job job, Map<String, List<String>> where) {
        hasFixedWidth = job.source() instanceof Source.FilePattern files
                && files.reading().format() == FileReading.Format.FIXED;
        where.forEach((column, values) -> conditions.add(condition(job, column, values)));
    }

    private static Condition condition(Job job, String column, List<String> values) {
        List<ColumnConfig> named = Names.matching(column, job.columns(), ColumnConfig::name);
        List<ColumnConfig> entries = named.isEmpty() ? Names.matching(column, job.columns(), Subject::sourceOf) : named;
        var names = new ArrayList<>(List.of(column));
        entries.forEach(
                entry -> names.addAll(List.of(entry.name(), sourceOf(entry), Objects.toString(entry.was(), ""))));
        Optional<Mask> mask = entries.stream()
                .flatMap(entry -> Stream.ofNullable(entry.mask()))
                .findFirst();
        if (mask.orElse(null) instanceof Mask.Redact) {
            throw new ConfigException(
                    "--where: " + column + " is redacted, so no row can be found by it. Erase by another column.");
        }
        var texts = new HashSet<String>();
        for (String value : values) {
            texts.addAll(List.of(value, UUID_TEXT.matcher(value).matches() ? value.toLowerCase(Locale.ROOT) : value));
        }
        if (mask.orElse(null) instanceof Mask.Hmac hmac) {
            List.copyOf(texts).forEach(text -> {
                texts.add(hmac.of(text));
                IntStream.rangeClosed(0, MOST_PADDING)
                        .forEach(blanks -> texts.add(hmac.of(plain(text) + " ".repeat(blanks))));
            });
        }
        return new Condition(names, texts, mask);
    }

    private static String sourceOf(ColumnConfig entry) {
        return entry.origin() instanceof ColumnConfig.From from ? from.column() : "";
    }

    private static String plain(String text) {
        return NUMBER_OR_TIME.matcher(text).matches() ? Masking.withoutScale(text) : text.stripTrailing();
    }

    private static BitSet rowsOf(ColumnVector values, IntPredicate matches) {
        var rows = new BitSet();
        for (int row = 0; row < values.size(); row++) {
            rows.set(row, !values.isNull(row) && matches.test(row));
        }
        return rows;
    }

    /** A CHAR's padding makes no difference. */
    private static boolean isAmong(ColumnVector values, int row, Set<ByteBuffer> wanted) {
        int end = values.end(row);
        while (end > values.start(row) && values.bytes()[end - 1] == ' ') {
            end--;
        }
        return wanted.contains(ByteBuffer.wrap(values.bytes(), values.start(row), end - values.start(row)));
    }

    /** Empty unless each condition has a column. */
    Optional<List<Integer>> positionsIn(List<String> columns) {
        return Optional.of(conditions.stream()
                        .map(condition -> condition.positionIn(columns))
                        .toList())
                .filter(found -> !found.contains(-1));
    }

    @Override
    public Optional<Function<Batch, BitSet>> among(List<Column> columns) {
        return positionsIn(Column.names(columns)).map(positions -> {
            List<Function<ColumnVector, BitSet>> finders = IntStream.range(0, positions.size())
                    .mapToObj(i -> conditions
                            .get(i)
                            .finder(columns.get(positions.get(i)).type()))
                    .toList();
            return batch -> {
                var rows = new BitSet();
                rows.set(0, batch.size());
                IntStream.range(0, positions.size())
                        .forEach(i -> rows.and(finders.get(i).apply(batch.column(positions.get(i)))));
                return rows;
            };
        });
    }

    @Override
    public boolean isNamedBy(String column, ColumnVector values) {
        return conditions.stream()
                .anyMatch(condition -> condition.positionIn(List.of(column)) == 0
                        && !condition.finder(values.type()).apply(values).isEmpty());
    }

    /**
     * For rows of text, from a CSV file or an error table.
     *
     * @param published tells how typed values are spelled there, if that is known
     */
    Optional<Predicate<List<@Nullable String>>> amongTexts(List<String> columns, Optional<PublishedRows> published) {
        return positionsIn(columns).map(positions -> {
            List<Predicate<@Nullable String>> tests = conditions.stream()
                    .map(condition -> textTest(condition, published))
                    .toList();
            return row -> IntStream.range(0, tests.size())
                    .allMatch(i -> positions.get(i) < row.size() && tests.get(i).test(row.get(positions.get(i))));
        });
    }

    private static Predicate<@Nullable String> textTest(Condition condition, Optional<PublishedRows> published) {
        int position = published
                .map(rows -> condition.positionIn(Column.names(rows.columns())))
                .orElse(-1);
        if (position < 0) {
            return condition.inAnyType(List.of());
        }
        ColumnType type = published.orElseThrow().columns().get(position).type();
        Set<String> spelled = condition.as(type).stream()
                .flatMap(value -> Stream.ofNullable(ValueText.of(
                        published.orElseThrow().format().spelling(type).apply(value, (row, reason) -> {}), 0)))
                .collect(Collectors.toSet());
        return type.isTextual()
                ? text -> text != null && spelled.contains(text.stripTrailing())
                : condition.inAnyType(spelled);
    }

    /** Whether each column's value stands somewhere in a line, and, where fields are set apart, not as part of a longer word or address. */
    boolean isIn(String line) {
        return conditions.stream()
                .allMatch(condition -> condition.texts().stream()
                        .anyMatch(text -> line.contains(text)
                                && (hasFixedWidth
                                        || Pattern.compile("(?<![\\p{L}\\p{N}._@+-])" + Pattern.quote(text)
                                                        + "(?![\\p{L}\\p{N}._@-])")
                                                .matcher(line)
                                                .find())));
    }

    /** The columns whose type can hold none of their values. */
    List<Column> unmatchable(List<Column> columns) {
        return conditions.stream()
                .flatMap(condition -> Stream.of(condition.positionIn(Column.names(columns)))
                        .filter(position -> position >= 0)
                        .map(columns::get)
                        .filter(column -> !column.type().isTextual()
                                && condition.as(column.type()).isEmpty()))
                .toList();
    }

    /** The columns that a layout has under another mask or key than the job has now. */
    List<String> maskedOtherwiseIn(Layout layout) {
        List<String> names = layout.columns().stream().map(Layout.Field::name).toList();
        return conditions.stream()
                .flatMap(condition -> Stream.of(condition.positionIn(names))
                        .filter(position -> position >= 0)
                        .map(layout.columns()::get)
                        .filter(field -> field.mask() != null
                                && !condition.mask().map(Mask::id).equals(Optional.of(field.mask()))))
                .map(Layout.Field::name)
                .toList();
    }
}
