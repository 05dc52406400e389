package dev.tranche.problem;

import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The secrets met while reading a project, so that text from drivers and stores can be cleaned of them. */
public final class Secrets {
    private static final int DISTINCTIVE_LENGTH = 12;

    private final Set<String> values = ConcurrentHashMap.newKeySet();

    public String remember(String secret) {
        if (!secret.isBlank()) {
            values.add(secret);
        }
        return secret;
    }

    public String hide(String text) {
        String clean = text;
        for (String secret : values.stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList()) {
            // A short secret inside a longer word is chance, and masking it there would give it away.
            clean = secret.length() >= DISTINCTIVE_LENGTH
                    ? clean.replace(secret, "***")
                    : clean.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(secret) + "(?!\\p{Alnum})", "***");
        }
        return clean;
    }
}
