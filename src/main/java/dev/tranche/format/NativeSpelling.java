package dev.tranche.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.ValueText;
import java.io.IOException;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A file's text for a type that only its database knows: empty text is NULL, and a JSON array is PostgreSQL's array. */
final class NativeSpelling implements Conversion {
    private static final Pattern MAY_BE_EMPTY = Pattern.compile(
            "(?i)|citext|name|\"?char\"?|hstore|l(tree|query)|ts(vector|query)|xml|varbit|bit varying|sql_variant");
    private static final JsonFactory JSON = new JsonFactory();

    private final boolean emptyIsNull;
    private final boolean isArray;
    private final boolean hasJsonElements;

    private NativeSpelling(String typeName, boolean isOwnFile) {
        emptyIsNull = !isOwnFile && !MAY_BE_EMPTY.matcher(typeName).matches();
        isArray = typeName.startsWith("_") || typeName.endsWith("[]");
        hasJsonElements = typeName.matches("_?jsonb?(\\[])?");
    }

    static Conversion of(String typeName, boolean isOwnFile) {
        var spelling = new NativeSpelling(typeName, isOwnFile);
        return spelling.emptyIsNull || spelling.isArray ? spelling : Conversion.NONE;
    }

    @Override
    public ColumnVector apply(ColumnVector values, Misfits misfits) {
        if (IntStream.range(0, values.size()).noneMatch(row -> isEmpty(values, row) || isJsonArray(values, row))) {
            return values;
        }
        var respelled = new ColumnVector(values.type(), values.size());
        for (int row = 0; row < values.size(); row++) {
            if (isEmpty(values, row)) {
                respelled.addNull();
            } else if (isJsonArray(values, row)) {
                respelled.addText(asArray(requireNonNull(ValueText.of(values, row))));
            } else {
                respelled.addFrom(values, row);
            }
        }
        respelled.invalid().putAll(values.invalid());
        return respelled;
    }

    private boolean isEmpty(ColumnVector values, int row) {
        return emptyIsNull && values.start(row) == values.end(row) && !values.isNull(row);
    }

    private boolean isJsonArray(ColumnVector values, int row) {
        return isArray && values.start(row) < values.end(row) && values.bytes()[values.start(row)] == '[';
    }

    private String asArray(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            String array = elements(parser, text);
            return parser.nextToken() == null ? array : text;
        } catch (IOException notJson) {
            // Such as [0:1]={a,b}, which is the database's own spelling.
            return text;
        }
    }

    private String elements(JsonParser parser, String text) throws IOException {
        var array = new StringJoiner(",", "{", "}");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (parser.currentToken() == JsonToken.START_ARRAY && !hasJsonElements) {
                array.add(elements(parser, text));
            } else {
                String element = element(parser, text);
                array.add(
                        element == null
                                ? "NULL"
                                : '"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            }
        }
        return array.toString();
    }

    private @Nullable String element(JsonParser parser, String text) throws IOException {
        JsonToken token = parser.currentToken();
        if (token.isStructStart() || (hasJsonElements && token == JsonToken.VALUE_STRING)) {
            int from = (int) parser.currentTokenLocation().getCharOffset();
            parser.skipChildren().finishToken();
            return text.substring(from, (int) parser.currentLocation().getCharOffset());
        }
        return token == JsonToken.VALUE_NULL ? null : parser.getText();
    }
}
