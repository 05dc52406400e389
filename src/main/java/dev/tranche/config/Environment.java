package dev.tranche.config;

import dev.tranche.problem.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What configuration values may draw on, and where the secrets among them are noted. */
public record Environment(Map<String, String> variables, Secrets secrets, Clock clock) {
    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i)(.*_)?(salt|pepper|seed|secret|token|pass(word|wd|phrase)?|(hash|hmac|mask|api|secret|encryption)_?key)|.*_pwd");

    /** A shorter value is more likely a name or a number, and would be hidden wherever it occurs. */
    private static final int SHORTEST_UNNAMED_SECRET = 8;

    private static final int SHORTEST_SECRET = 3;

    private static final Pattern REFERENCE =
            Pattern.compile("\\$(\\$)?\\{(?:file:(?!-)([^}]+)|([A-Za-z_]\\w*)(?::-([^}]*))?)}");

    private static final int LONGEST_SECRET_FILE = 64 * 1024;

    public Environment(Map<String, String> variables, Secrets secrets) {
        this(variables, secrets, Clock.systemUTC());
    }

    /** For SQL that makes a column's values, where a variable of any name is likely to be a salt or a key. */
    void rememberVariablesIn(String text) {
        REFERENCE
                .matcher(text)
                .results()
                .filter(reference -> reference.group(3) != null)
                .map(reference -> variables.getOrDefault(reference.group(3), ""))
                .filter(value -> value.length() >= SHORTEST_UNNAMED_SECRET)
                .forEach(secrets::remember);
    }

    /** Replaces {@code ${VAR}}, {@code ${VAR:-default}} and {@code ${file:PATH}}, once; {@code $${VAR}} stands for the text itself. */
    String expand(String text, Path project) {
        return REFERENCE.matcher(text).replaceAll(reference -> {
            if (reference.group(1) != null) {
                return Matcher.quoteReplacement(reference.group().substring(1));
            }
            return Matcher.quoteReplacement(
                    reference.group(2) == null
                            ? variable(reference.group(3), reference.group(4))
                            : secretIn(project.resolve(reference.group(2))));
        });
    }

    private String variable(String name, @Nullable String otherwise) {
        String value = variables.get(name);
        if (otherwise != null && (value == null || value.isEmpty())) {
            value = otherwise;
        }
        if (value == null) {
            throw new IllegalArgumentException("the environment variable " + name + " is not set.");
        }
        if (SECRET_NAME.matcher(name).matches() && value.length() >= SHORTEST_SECRET) {
            secrets.remember(value);
        }
        return value;
    }

    /** Editors and {@code echo} end a file with a line break, which is no part of the secret. */
    private String secretIn(Path file) {
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > LONGEST_SECRET_FILE) {
                throw new IllegalArgumentException(file + " is not a file of up to 64 KiB.");
            }
            String secret = Files.readString(file).replaceFirst("\\R+\\z", "");
            return secret.length() < SHORTEST_SECRET ? secret : secrets.remember(secret);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    file + " cannot be read as UTF-8 text: " + e.getClass().getSimpleName() + ".", e);
        }
    }

    @Override
    public String toString() {
        return "Environment[***]";
    }
}
