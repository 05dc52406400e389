package dev.tranche.rejects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tranche.row.Sha256;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One error row, for people.
 *
 * @param version changes whenever one of its values does
 * @param logged in UTC, as is {@code replayed}
 * @param faults the columns that its reason names
 * @param original what the corrected columns had when it was rejected; null if it has no copy of that
 * @param cut the columns of which only the start is here
 */
public record RejectedRow(
        String id,
        String version,
        String status,
        String origin,
        @Nullable Long run,
        @Nullable String logged,
        @Nullable String replayed,
        String reason,
        String message,
        Map<String, @Nullable String> values,
        List<String> faults,
        @Nullable Map<String, @Nullable String> original,
        List<String> cut) {
    private static final List<ErrorColumn> CONTROLS = List.of(
            ErrorColumn.ID,
            ErrorColumn.STATUS,
            ErrorColumn.ORIGIN,
            ErrorColumn.RUN,
            ErrorColumn.LOGGED_AT,
            ErrorColumn.REPLAYED_AT,
            ErrorColumn.REASON,
            ErrorColumn.MESSAGE,
            ErrorColumn.ORIGINAL);
    private static final int TO_THE_SECOND = "2025-01-31 12:00:00".length();

    static List<String> columnsOf(ErrorTable table) {
        return Stream.concat(CONTROLS.stream().map(ErrorColumn::columnName), table.dataColumns().stream())
                .toList();
    }

    /** {@code stored} has the {@link #columnsOf} a table whose data columns are {@code names}. */
    static RejectedRow of(List<@Nullable String> stored, List<String> names, int longest) {
        Function<ErrorColumn, Optional<String>> control = column ->
                Optional.ofNullable(stored.get(CONTROLS.indexOf(column))).map(StoredText::unescape);
        List<@Nullable String> data = stored.subList(CONTROLS.size(), stored.size());
        Optional<Original> original = control.apply(ErrorColumn.ORIGINAL).map(Original::parse);
        var spellings = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        original.ifPresent(
                was -> was.values().properties().forEach(value -> spellings.put(value.getKey(), value.getKey())));
        var values = new LinkedHashMap<String, @Nullable String>();
        var corrected = new LinkedHashMap<String, @Nullable String>();
        var cut = new ArrayList<String>();
        for (String name : names) {
            String value = Optional.ofNullable(data.get(values.size()))
                    .map(StoredText::unescape)
                    .orElse(null);
            values.put(name, start(value, longest));
            if (value != null && value.length() > longest) {
                cut.add(name);
            }
            String spelling = spellings.getOrDefault(name, name);
            original.filter(was -> !was.had(spelling, value))
                    .ifPresent(was -> corrected.put(name, start(was.value(spelling), longest)));
        }
        String reason = control.apply(ErrorColumn.REASON).orElse("");
        String message =
                requireNonNullElse(start(control.apply(ErrorColumn.MESSAGE).orElse(null), longest), "");
        return new RejectedRow(
                control.apply(ErrorColumn.ID).orElse(""),
                versionOf(data),
                control.apply(ErrorColumn.STATUS).orElse(""),
                control.apply(ErrorColumn.ORIGIN).orElse(""),
                control.apply(ErrorColumn.RUN).map(Long::valueOf).orElse(null),
                control.apply(ErrorColumn.LOGGED_AT).map(RejectedRow::iso).orElse(null),
                control.apply(ErrorColumn.REPLAYED_AT).map(RejectedRow::iso).orElse(null),
                reason,
                message,
                values,
                // A database puts the columns of a key in parentheses, and others in quotes.
                names.stream()
                        .filter(name -> blames(reason, name)
                                || Pattern.compile("(?i)(Key \\((\\w+, )*|column \")" + Pattern.quote(name) + "[,)\"]")
                                        .matcher(message)
                                        .find())
                        .toList(),
                original.isPresent() ? corrected : null,
                cut);
    }

    /** A conversion's reason starts with its column, and a rule's has it after the rule's name. */
    public static boolean blames(String reason, String column) {
        String text = "; " + reason.toLowerCase(Locale.ROOT);
        String name = column.toLowerCase(Locale.ROOT);
        return text.contains("; " + name + ":") || text.contains(": " + name + " ");
    }

    /** It starts with a letter, or a spreadsheet might take it for a number. A new, empty column makes no difference. */
    static String versionOf(List<@Nullable String> storedValues) {
        MessageDigest digest = Sha256.start();
        for (int place = 0; place < storedValues.size(); place++) {
            String value = storedValues.get(place);
            if (value != null) {
                digest.update((place + " " + value.length() + " ").getBytes(UTF_8));
                digest.update(value.getBytes(UTF_8));
            }
        }
        return "v" + Sha256.finish(digest).substring(0, 16);
    }

    private static @Nullable String start(@Nullable String text, int longest) {
        return text == null || text.length() <= longest
                ? text
                : text.substring(0, Character.isHighSurrogate(text.charAt(longest - 1)) ? longest - 1 : longest);
    }

    private static String iso(String time) {
        return time.substring(0, Math.min(time.length(), TO_THE_SECOND)).replace(' ', 'T') + "Z";
    }
}
