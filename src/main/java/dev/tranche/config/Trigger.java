package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import dev.tranche.problem.Secrets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a trigger file, or a request to the server, asks of a run. Dates are date expressions, as written. */
public record Trigger(@Nullable String from, @Nullable String to, Map<String, String> params, boolean force) {
    public static final Trigger NONE = new Trigger(null, null, Map.of(), false);
    public static final int MOST_BYTES = 64 * 1024;

    static final Shape.Section KEYS = Shape.section(
            optional("from", Shape.DATE, "Replaces `window.from` for this run.").otherwise("the job's"),
            optional("to", Shape.DATE, "Replaces `window.to` for this run.").otherwise("the job's"),
            optional("params", new Shape.Named(Shape.DATE), "Replaces the values of parameters for this run."),
            optional("force", Shape.FLAG, "Acts as `run --force`.").byDefault("false"));

    /** From YAML, and so from JSON. It comes from outside, so {@code ${...}} in it is only text. */
    public static Trigger parse(String text, String shownAs) {
        return YamlFile.parse(text, shownAs, KEYS, UnaryOperator.identity(), new Secrets())
                .filter(root -> !root.isNull())
                .map(root -> {
                    root.withKeys();
                    var params = new LinkedHashMap<String, String>();
                    root.findOrEmpty("params").entries().forEach((name, value) -> params.put(name, value.text()));
                    return new Trigger(
                            root.find("from").map(Setting::text).orElse(null),
                            root.find("to").map(Setting::text).orElse(null),
                            params,
                            root.get("force").flag());
                })
                .orElse(NONE);
    }
}
