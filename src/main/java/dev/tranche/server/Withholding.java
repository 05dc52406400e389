package dev.tranche.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tranche.config.Json;
import java.util.Map;
import java.util.Set;

/**
 * Takes out of an answer what {@code server.read-token} may not see. Drivers, programs and readers of files all quote
 * rows in their messages, and no pattern could find every quotation, so no such message is shown at all.
 */
final class Withholding {
    static final String TEXT = "This message is withheld from a read-only view, since it may quote rows.";
    private static final Set<String> FIELDS = Set.of("error", "message", "warnings", "command");

    private Withholding() {}

    static JsonNode from(Object answer) {
        JsonNode tree = Json.MAPPER.valueToTree(answer);
        clean(tree, false);
        return tree;
    }

    private static void clean(JsonNode node, boolean withheld) {
        if (node instanceof ObjectNode object) {
            for (Map.Entry<String, JsonNode> field : object.properties()) {
                boolean hide = withheld || FIELDS.contains(field.getKey());
                if (hide && field.getValue().isTextual()) {
                    field.setValue(object.textNode(TEXT));
                }
                clean(field.getValue(), hide);
            }
        } else if (node instanceof ArrayNode array) {
            for (int place = 0; place < array.size(); place++) {
                if (withheld && array.get(place).isTextual()) {
                    array.set(place, array.textNode(TEXT));
                }
                clean(array.get(place), withheld);
            }
        }
    }
}
