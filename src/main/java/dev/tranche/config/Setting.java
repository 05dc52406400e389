package dev.tranche.config;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.Suggestions;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * One value in a YAML file, with the shape that is declared for it. Whatever is wrong with it is reported with its file,
 * line and key.
 */
final class Setting {
    /** {@code expand} fills in variables and the like. */
    record Origin(String file, UnaryOperator<String> expand, Secrets secrets) {}

    private static final Pattern DURATION =
            Pattern.compile("(?i)([1-9]\\d{0,5})\\s*(?:(s|sec|seconds?)?|(m|min|minutes?)|(h|hours?)|(d|days?))");

    private final Origin origin;
    private final String path;
    private final int line;
    private final Node node;
    private final Shape shape;
    private final Layering layering;

    /**
     * @param beneath gives the keys that this mapping lacks
     * @param inherited whether it comes from a lower layer, which serves jobs of every kind
     */
    private record Layering(@Nullable Setting beneath, boolean inherited) {}

    Setting(Origin origin, Node root, Shape shape) {
        this(origin, "", lineOf(root), root, shape, new Layering(null, false));
    }

    private Setting(Origin origin, String path, int line, Node node, Shape shape, Layering layering) {
        this.origin = origin;
        this.path = path;
        this.line = line;
        this.node = node;
        this.shape = shape;
        this.layering = layering;
    }

    private Setting part(String partPath, int partLine, Node value, Shape partShape) {
        return new Setting(origin, partPath, partLine, value, partShape, new Layering(null, layering.inherited()));
    }

    /** The same text, with other things filled in. */
    Setting expanding(UnaryOperator<String> expand) {
        return new Setting(new Origin(origin.file(), expand, origin.secrets()), path, line, node, shape, layering);
    }

    /** Mappings merge key by key, and a null removes its key. Any other value hides the lower one. */
    Setting over(Setting lower) {
        Setting beneath = layering.beneath();
        return isMapping() && lower.isMapping()
                ? new Setting(
                        origin,
                        path,
                        line,
                        node,
                        shape,
                        new Layering(beneath == null ? lower : beneath.over(lower), layering.inherited()))
                : this;
    }

    /** Of a mapping that lies over no other. */
    Setting without(Predicate<String> key) {
        List<NodeTuple> kept = ((MappingNode) node)
                .getValue().stream()
                        .filter(entry -> !(entry.getKeyNode() instanceof ScalarNode name && key.test(name.getValue())))
                        .toList();
        return part(path, line, new MappingNode(Tag.MAP, kept, FlowStyle.AUTO), shape);
    }

    private Setting inherited() {
        return new Setting(origin, path, line, node, shape, new Layering(layering.beneath(), true));
    }

    private static int lineOf(Node node) {
        return node.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
    }

    ConfigException wrong(String problem) {
        return new ConfigException(origin.file() + ":" + line + ": " + (path.isEmpty() ? "" : path + ": ") + problem);
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    /** Whether YAML takes this for a number or a boolean, as opposed to text. */
    boolean isBareLiteral() {
        return Set.of(Tag.INT, Tag.FLOAT, Tag.BOOL).contains(node.getTag());
    }

    Map<String, Setting> entries() {
        Map<String, Setting> own = ownEntries();
        Setting beneath = layering.beneath();
        if (beneath == null) {
            return own;
        }
        var merged = new LinkedHashMap<String, Setting>();
        beneath.entries().forEach((key, lower) -> merged.put(key, lower.inherited()));
        own.forEach((key, upper) -> {
            Setting lower = merged.get(key);
            // A column's `value: null` is a value.
            if (lower != null && upper.isNull() && !key.equals("value")) {
                merged.remove(key);
            } else {
                merged.put(key, lower == null ? upper : upper.over(lower));
            }
        });
        return merged;
    }

    private Map<String, Setting> ownEntries() {
        if (!(node instanceof MappingNode mapping)) {
            throw wrong("expected keys with values here.");
        }
        var entries = new LinkedHashMap<String, Setting>();
        for (NodeTuple entry : mapping.getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                throw wrong("a key must be plain text.");
            }
            Setting child = child(key.getValue(), lineOf(key), entry.getValueNode());
            if (entries.put(key.getValue(), child) != null) {
                throw child.wrong("this key is given twice.");
            }
        }
        return entries;
    }

    private Setting child(String key, int childLine, Node value) {
        return part(path.isEmpty() ? key : path + "." + key, childLine, value, shapeOf(key));
    }

    private Shape shapeOf(String key) {
        if (shape instanceof Shape.Named named) {
            return named.value();
        }
        // An unknown key is for withKeys to report.
        return section().find(key).map(Key::shape).orElse(Shape.TEXT);
    }

    private Shape.Section section() {
        if (shape instanceof Shape.Many many && many.item() instanceof Shape.Section single) {
            return single;
        }
        if (shape instanceof Shape.JobLayer) {
            return JobReader.KEYS;
        }
        return shape instanceof Shape.Either either ? either.section() : (Shape.Section) shape;
    }

    private Key declared(String key) {
        return section().find(key).orElseThrow(() -> new IllegalStateException(key + " is not declared in " + path));
    }

    /** Refuses keys that are not declared. */
    Setting withKeys() {
        List<String> keys = section().names();
        Set<Integer> linesWithSecrets = new HashSet<>();
        entries().forEach((key, value) -> {
            if (!keys.contains(key)
                    && linesWithSecrets.contains(value.line)
                    && (value.isNull() || Suggestions.didYouMean(key, keys).isEmpty())) {
                // In `{password: ab,cd}` the comma makes the rest of the secret a key.
                throw value.at(this)
                        .wrong(
                                "unknown key, which is not shown since it follows a secret. Put quotes round a value that holds a comma. Valid here: "
                                        + String.join(", ", keys) + ".");
            }
            if (!keys.contains(key)) {
                // In `{password:hunter2}` the missing space makes the secret part of the key.
                String shown = key.replaceAll("[:=].*", ":...");
                throw value.at(this)
                        .wrong("unknown key `" + shown + "`." + Suggestions.didYouMean(key, keys) + " Valid here: "
                                + String.join(", ", keys) + ".");
            }
            if (key.matches("password|token|webhook|secret-key|session-token")
                    || (key.equals("url") && value.asWritten().matches("(?is).*(password|pwd)=.*"))) {
                linesWithSecrets.add(value.line);
            }
        });
        return this;
    }

    /** This key's file and line, under the name of the mapping that has it. */
    private Setting at(Setting mapping) {
        return part(mapping.path, line, node, shape);
    }

    Optional<Setting> findEvenIfNull(String key) {
        return Optional.ofNullable(entries().get(declared(key).name()));
    }

    Optional<Setting> find(String key) {
        return findEvenIfNull(key).filter(setting -> !setting.isNull());
    }

    /** A section that may be left out, in which case all its keys are. */
    Setting findOrEmpty(String key) {
        return find(key)
                .orElseGet(() -> part(path, line, new MappingNode(Tag.MAP, List.of(), FlowStyle.AUTO), shapeOf(key)));
    }

    /** The key's value, or failing that its declared default. */
    Setting get(String key) {
        return find(key).orElseGet(() -> {
            if (declared(key).absence() instanceof Key.Default given) {
                return child(key, line, new ScalarNode(Tag.STR, given.value(), ScalarStyle.PLAIN));
            }
            throw wrong("the key `" + key + "` is missing.");
        });
    }

    /** For a key that would have no effect here. One from a lower layer is meant for other jobs. */
    void refuse(String key, String why) {
        if (find(key).filter(given -> !given.layering.inherited()).isPresent()) {
            throw get(key).wrong(why);
        }
    }

    /** Which one of several keys is given, where there must be exactly one. */
    String oneOf(String... keys) {
        List<String> given =
                Stream.of(keys).filter(key -> findEvenIfNull(key).isPresent()).toList();
        if (given.size() != 1) {
            throw wrong("give exactly one of: " + String.join(", ", keys) + ".");
        }
        return given.get(0);
    }

    /** A single value counts as a list of one. */
    List<Setting> items() {
        Shape each = ((Shape.Many) shape).item();
        return node instanceof SequenceNode sequence
                ? sequence.getValue().stream()
                        .map(item -> part(path, lineOf(item), item, each))
                        .toList()
                : List.of(new Setting(origin, path, line, node, each, layering));
    }

    List<Setting> items(String key) {
        return find(key).map(Setting::items).orElse(List.of());
    }

    List<String> texts(String key) {
        return items(key).stream().map(Setting::text).toList();
    }

    String text() {
        return parsed(text -> text);
    }

    /** Before variables are filled in. */
    String asWritten() {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }

    String secret() {
        return origin.secrets().remember(text());
    }

    /** The parser's {@link IllegalArgumentException} says what is wrong. */
    <T> T parsed(Function<String, T> parser) {
        if (!(node instanceof ScalarNode scalar)) {
            throw wrong("expected a single value here.");
        }
        try {
            return parser.apply(origin.expand().apply(scalar.getValue()));
        } catch (IllegalArgumentException e) {
            throw wrong(String.valueOf(e.getMessage()));
        }
    }

    int integer() {
        int least = ((Shape.Whole) shape).least();
        int most = ((Shape.Whole) shape).most();
        String text = text().strip();
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw wrong("`" + text + "` is not a whole number from " + least + " to " + most + ".");
        }
        return Integer.parseInt(text);
    }

    Duration duration() {
        Matcher parts = DURATION.matcher(text().strip());
        if (!parts.matches()) {
            throw wrong("`" + text() + "` is not a duration such as 90s, 10m, 2h or 30d.");
        }
        ChronoUnit unit = parts.group(5) != null
                ? ChronoUnit.DAYS
                : parts.group(4) != null
                        ? ChronoUnit.HOURS
                        : parts.group(3) != null ? ChronoUnit.MINUTES : ChronoUnit.SECONDS;
        return Duration.of(Long.parseLong(parts.group(1)), unit);
    }

    /** The message does not show the address, which may be a secret. */
    URI httpAddress() {
        ConfigException wrong = wrong("expected an address such as https://host:9000, with no user or password in it.");
        try {
            var address = new URI(text());
            if (text().matches("https?://.*") && address.getHost() != null && address.getUserInfo() == null) {
                return address;
            }
        } catch (URISyntaxException malformed) {
            // Its message quotes the address.
        }
        throw wrong;
    }

    boolean flag() {
        return choiceAmong(List.of("true", "false")).equals("true");
    }

    String choice() {
        return choiceAmong(((Shape.Choice) shape).words());
    }

    String choiceAmong(List<String> choices) {
        String text = text();
        return choices.stream()
                .filter(text.strip()::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> wrong("`" + text + "` is not one of: " + String.join(", ", choices) + "."));
    }

    <E extends Enum<E>> E choice(Class<E> type) {
        return Enum.valueOf(type, choice().toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** The entry of {@code named} that this value names. */
    <T> T reference(String what, Map<String, T> named) {
        T found = named.get(text());
        if (found == null) {
            throw wrong("there is no " + what + " `" + text() + "` in config/tranche.yaml."
                    + Suggestions.didYouMean(text(), named.keySet()));
        }
        return found;
    }
}
