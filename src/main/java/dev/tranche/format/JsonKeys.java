package dev.tranche.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tranche.config.TrailerPattern;
import dev.tranche.format.csv.TextLines;
import dev.tranche.format.table.Records;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The columns of a JSON Lines file, which has no header: the keys that its records have, in the order they appear. */
record JsonKeys(List<String> columns) {
    static final int MOST_DEPTH = 100;

    /** The survey goes on past these only while the job expects a key that it has not met. */
    private static final int LEAST_RECORDS = 1000;

    private static final JsonFactory JSON = JsonFactory.builder()
            // Python writes NaN and Infinity bare.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MOST_DEPTH).build())
            .build();

    static JsonParser parser(TextLines line) throws IOException {
        return JSON.createParser(line.bytes(), line.start(), line.length());
    }

    /** Passes over blank lines and comments. */
    static boolean nextRecord(TextLines lines) {
        while (lines.next()) {
            if (lines.length() > 0
                    && (lines.bytes()[lines.start()] == '{' || !lines.text().matches("(?s)\\s*+(?:(?://|# ).*+)?"))) {
                return true;
            }
        }
        return false;
    }

    static DataRefusedException overLimit(ReadRequest request, TextLines line) {
        return request.refusal("line " + line.line() + " is nested over " + MOST_DEPTH
                + " levels deep, or has a number of over 1,000 digits, which are the limits.");
    }

    static JsonKeys of(ReadRequest request) {
        Expectation expected = request.expected();
        Map<String, String> keys = survey(request);
        List<String> absent = expected.fields().stream()
                .filter(field ->
                        field.need() == Expectation.Need.REQUIRED && !keys.containsKey(fold(field.name(), expected)))
                .map(Expectation.Field::name)
                .distinct()
                .toList();
        if (keys.isEmpty() && absent.isEmpty()) {
            throw request.refusal("it has no JSON object with a key, so its columns are not known.");
        }
        // Many writers leave out a key whose value is null.
        if (!keys.isEmpty() && !absent.isEmpty()) {
            request.scratch()
                    .warn("No record of a JSON Lines file has " + Suggestions.some(absent)
                            + ", which is read as NULL.");
        }
        var columns = new ArrayList<>(keys.values());
        columns.addAll(absent);
        return new JsonKeys(List.copyOf(columns));
    }

    /** Keys that differ only in case are one, unless the target has both. */
    private static String fold(String key, Expectation expected) {
        return expected.fields().stream()
                                .map(Expectation.Field::name)
                                .filter(key::equalsIgnoreCase)
                                .distinct()
                                .count()
                        > 1
                ? key
                : key.toLowerCase(Locale.ROOT);
    }

    private static Map<String, String> survey(ReadRequest request) {
        Expectation expected = request.expected();
        TrailerPattern trailer = request.options().trailer();
        var keys = new LinkedHashMap<String, String>();
        var met = new HashSet<String>();
        var awaited = new HashSet<String>();
        expected.fields().stream()
                .filter(field -> field.need() != Expectation.Need.GENERATED)
                .forEach(field -> awaited.add(fold(field.name(), expected)));
        long records = 0;
        long objects = 0;
        try (var lines = new TextLines(request)) {
            while ((records < LEAST_RECORDS || !awaited.isEmpty() || !expected.isComplete()) && nextRecord(lines)) {
                if (trailer != null && trailer.read(lines.text()).isPresent()) {
                    continue;
                }
                if (records++ == 0 && lines.text().matches("(?s)\\s*+(?:\\[.*+|\\{\\s*+)")) {
                    throw notOneALine(request);
                }
                var fresh = new ArrayList<String>();
                if (isObject(request, lines, met, fresh)) {
                    objects++;
                    met.addAll(fresh);
                    fresh.stream().map(Blanks::strip).forEach(key -> keys.putIfAbsent(fold(key, expected), key));
                    awaited.removeIf(key -> !fresh.isEmpty() && keys.containsKey(key));
                }
                if (met.size() > Records.MOST_FIELDS) {
                    throw request.refusal(
                            "its records have over " + Records.MOST_FIELDS + " different keys, which is the limit.");
                }
            }
        }
        if (records > 0 && objects == 0) {
            throw notOneALine(request);
        }
        return keys;
    }

    private static DataRefusedException notOneALine(ReadRequest request) {
        return request.refusal(
                "it is not JSON Lines, which has one whole object on each line. `jq -c '.[]'` makes that of an array, and `jq -c .` of indented objects.");
    }

    /** Collects the line's keys that have not been met before. */
    private static boolean isObject(ReadRequest request, TextLines line, Set<String> met, List<String> fresh) {
        try (JsonParser parser = parser(line)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return false;
            }
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                if (!met.contains(key)) {
                    fresh.add(key);
                }
                parser.nextToken();
                parser.skipChildren();
            }
            return true;
        } catch (StreamConstraintsException e) {
            throw overLimit(request, line);
        } catch (IOException badLine) {
            // The reading sets it aside.
            return false;
        }
    }
}
