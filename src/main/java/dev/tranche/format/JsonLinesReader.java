package dev.tranche.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.tranche.format.csv.TextLines;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnVector;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One JSON object a line. Its keys are the columns, a number keeps its digits, and a nested value keeps its text. */
final class JsonLinesReader implements RecordReader.Cursor {
    private static final int UNKNOWN = -1;

    private enum Kind {
        ABSENT,
        NULL,
        TEXT,
        NUMBER
    }

    private final ReadRequest request;
    private final TextLines lines;
    private final List<String> names;
    private final Map<String, Integer> places = new HashMap<>();

    // A line's values wait here until all of it has proved to be sound.
    private final ByteSink values = new ByteSink(1024);
    private final Kind[] kinds;
    private final BitSet forJson = new BitSet();
    private final int[] starts;
    private final int[] ends;

    private JsonLinesReader(ReadRequest request, List<String> names) {
        this.request = request;
        this.names = names;
        for (int place = 0; place < names.size(); place++) {
            places.put(names.get(place), place);
            forJson.set(
                    place,
                    request.expected()
                            .find(names.get(place))
                            .filter(field -> field.typeName().matches("(?i)jsonb?"))
                            .isPresent());
            places.putIfAbsent(names.get(place).toLowerCase(Locale.ROOT), place);
        }
        kinds = new Kind[names.size()];
        starts = new int[names.size()];
        ends = new int[names.size()];
        lines = new TextLines(request);
    }

    static FileRows open(ReadRequest request) {
        JsonKeys keys = request.scratch().once(request.file(), JsonKeys.class, () -> JsonKeys.of(request));
        return new RecordReader(request, new JsonLinesReader(request, keys.columns()), "line");
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public boolean next() {
        return JsonKeys.nextRecord(lines);
    }

    @Override
    public long line() {
        return lines.line();
    }

    @Override
    public int length() {
        return lines.length();
    }

    @Override
    public String rawText() {
        return lines.text();
    }

    @Override
    public @Nullable String addTo(ColumnVector[] vectors) {
        String objection;
        try (JsonParser parser = JsonKeys.parser(lines)) {
            objection = read(parser);
        } catch (StreamConstraintsException e) {
            throw JsonKeys.overLimit(request, lines);
        } catch (JsonProcessingException | CharConversionException e) {
            objection = "is not valid JSON";
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + request.file(), e);
        }
        for (int place = 0; objection == null && place < vectors.length; place++) {
            if (kinds[place] == Kind.ABSENT || kinds[place] == Kind.NULL) {
                vectors[place].addNull();
            } else {
                vectors[place].addBytes(values.array(), starts[place], ends[place] - starts[place]);
            }
            if (kinds[place] == Kind.NUMBER) {
                vectors[place].markLastAsTyped();
            }
        }
        return objection;
    }

    private @Nullable String read(JsonParser parser) throws IOException {
        Arrays.fill(kinds, Kind.ABSENT);
        values.clear(1 << 20);
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            return "is not a JSON object";
        }
        int place = UNKNOWN;
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            // Most files have their keys in one order.
            place = place + 1 < kinds.length && names.get(place + 1).equals(key) ? place + 1 : placeOf(key);
            parser.nextToken();
            if (place == UNKNOWN && request.expected().ignores(Blanks.strip(key))) {
                parser.skipChildren();
            } else if (place == UNKNOWN) {
                return "has the key `" + shortened(key)
                        + "`, which no target takes; map it under `columns`, or list it under `ignore`";
            } else if (kinds[place] != Kind.ABSENT) {
                return "has the key `" + names.get(place) + "` twice";
            } else if (!take(parser, place)) {
                return "has half of a surrogate pair in `" + names.get(place) + "`, which is no character";
            }
        }
        return parser.nextToken() == null ? null : "has more than one JSON value";
    }

    private int placeOf(String key) {
        Integer place = places.get(key);
        return place != null ? place : places.getOrDefault(Blanks.strip(key).toLowerCase(Locale.ROOT), UNKNOWN);
    }

    private static String shortened(String key) {
        return key.length() <= 100 ? key : key.substring(0, key.offsetByCodePoints(0, 50)) + "...";
    }

    private boolean take(JsonParser parser, int place) throws IOException {
        JsonToken token = parser.currentToken();
        kinds[place] = token == JsonToken.VALUE_NULL ? Kind.NULL : token.isNumeric() ? Kind.NUMBER : Kind.TEXT;
        starts[place] = values.size();
        if (token.isStructStart()) {
            int from = (int) parser.currentTokenLocation().getByteOffset();
            int to = (int) parser.skipChildren().currentTokenLocation().getByteOffset() + 1;
            values.put(lines.bytes(), lines.start() + from, to - from);
        } else if (token == JsonToken.VALUE_STRING && forJson.get(place)) {
            parser.finishToken();
            int from = (int) parser.currentTokenLocation().getByteOffset();
            values.put(
                    lines.bytes(),
                    lines.start() + from,
                    (int) parser.currentLocation().getByteOffset() - from);
        } else if (!putAscii(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength())) {
            if (!StandardCharsets.UTF_8.newEncoder().canEncode(parser.getText())) {
                return false;
            }
            values.put(parser.getText());
        }
        ends[place] = values.size();
        return true;
    }

    private boolean putAscii(char[] text, int start, int length) {
        int at = values.extend(length);
        byte[] bytes = values.array();
        int all = 0;
        for (int i = 0; i < length; i++) {
            all |= text[start + i];
            bytes[at + i] = (byte) text[start + i];
        }
        if (all > Byte.MAX_VALUE) {
            values.truncate(at);
        }
        return all <= Byte.MAX_VALUE;
    }

    @Override
    public void close() {
        lines.close();
    }
}
