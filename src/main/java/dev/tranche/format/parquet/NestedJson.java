package dev.tranche.format.parquet;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.ValueText;
import java.time.DateTimeException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Spells an assembled value as JSON: a list as an array, a map or struct as an object, and a leaf as a flat column's value is spelled. */
final class NestedJson {
    private record Leaf(Decoding decoding, ColumnVector value) {}

    private final SchemaNode root;
    private final Map<String, String> footer;
    private final IdentityHashMap<SchemaNode, Leaf> leaves = new IdentityHashMap<>();
    private StringBuilder json = new StringBuilder();
    private boolean isSound;

    NestedJson(SchemaNode root, Map<String, String> footer) {
        this.root = root;
        this.footer = footer;
    }

    void add(@Nullable Object value, ColumnVector target) {
        if (value == null) {
            target.addNull();
            return;
        }
        json = new StringBuilder();
        isSound = true;
        field(root, value);
        if (isSound) {
            target.addText(json.toString());
        } else {
            target.addInvalid(json.toString());
        }
    }

    private void field(SchemaNode node, @Nullable Object value) {
        if (value == null) {
            json.append("null");
        } else if (node.isRepeated()) {
            each('[', (List<?>) value, item -> single(node, item), ']');
        } else {
            single(node, value);
        }
    }

    private void single(SchemaNode node, Object value) {
        if (node.isLeaf()) {
            leaf(node, value);
            return;
        }
        var record = (GenericRecord) value;
        SchemaNode first = node.children().get(0);
        if (node.isMap()) {
            each('{', (List<?>) record.get(0), entry -> entry(first, (GenericRecord) entry), '}');
        } else if (node.isList() && node.hasBareElements()) {
            field(first, record.get(0));
        } else if (node.isList()) {
            each(
                    '[',
                    (List<?>) record.get(0),
                    item -> field(first.children().get(0), ((GenericRecord) item).get(0)),
                    ']');
        } else {
            for (int place = 0; place < node.children().size(); place++) {
                json.append(place == 0 ? '{' : ',');
                quote(node.children().get(place).element().name);
                json.append(':');
                field(node.children().get(place), record.get(place));
            }
            json.append('}');
        }
    }

    private void each(char open, List<?> items, Consumer<Object> write, char close) {
        json.append(open);
        for (int place = 0; place < items.size(); place++) {
            json.append(place == 0 ? "" : ",");
            write.accept(items.get(place));
        }
        json.append(close);
    }

    /** JSON's keys are text, so a key of any other type is quoted. */
    private void entry(SchemaNode pair, GenericRecord entry) {
        int start = json.length();
        field(pair.children().get(0), entry.get(0));
        if (json.charAt(start) != '"') {
            String key = json.substring(start);
            json.setLength(start);
            quote(key);
        }
        json.append(':');
        field(pair.children().get(pair.children().size() - 1), pair.children().size() == 2 ? entry.get(1) : null);
    }

    private void leaf(SchemaNode node, Object stored) {
        Leaf leaf = leaves.computeIfAbsent(node, unused -> {
            Decoding decoding = Decoding.of(node.element(), footer);
            return new Leaf(decoding, new ColumnVector(decoding.type(), 1));
        });
        leaf.value().clear();
        try {
            leaf.decoding().copier().copy(new AssembledValue(stored), leaf.value());
        } catch (DateTimeException noSuchDate) {
            leaf.value().addInvalid(String.valueOf(noSuchDate.getMessage()));
        }
        isSound &= !leaf.value().isNull(0);
        String text = String.valueOf(ValueText.of(leaf.value(), 0));
        ColumnType type = leaf.decoding().type();
        if (type.kind() == ColumnType.Kind.BOOLEAN
                || (type.isNumber() && Character.isDigit(text.charAt(text.length() - 1)))) {
            json.append(text);
        } else {
            quote(type.kind() == ColumnType.Kind.BINARY ? "\\x" + text : text);
        }
    }

    private void quote(String text) {
        JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
        json.append('"');
    }
}
