package dev.tranche.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * A job's {@code source.trailer.pattern}. Java allows only letters and digits in a group's name, and columns have
 * others, so the groups are renamed by their place in {@code groups}.
 */
public record TrailerPattern(String text, Pattern pattern, List<String> groups) {
    public static final String ROWS = "rows";

    private static final Pattern ESCAPE_OR_GROUP = Pattern.compile("\\\\.|\\(\\?P?<([^=!>][^>]*)>");

    public static TrailerPattern parse(String text) {
        var groups = new ArrayList<String>();
        String renamed = ESCAPE_OR_GROUP.matcher(text).replaceAll(found -> {
            if (found.group(1) == null) {
                return Matcher.quoteReplacement(found.group());
            }
            groups.add(found.group(1));
            return "(?<g" + groups.size() + ">";
        });
        try {
            return new TrailerPattern(text, Pattern.compile(renamed), List.copyOf(groups));
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("this is not a regular expression: " + e.getDescription() + ".", e);
        }
    }

    /** If the line matches, what its groups hold. */
    public Optional<Map<String, String>> read(String line) {
        Matcher found = pattern.matcher(line);
        if (!found.find()) {
            return Optional.empty();
        }
        var values = new LinkedHashMap<String, String>();
        for (int place = 0; place < groups.size(); place++) {
            String value = found.group("g" + (place + 1));
            if (value != null) {
                values.put(groups.get(place), value);
            }
        }
        return Optional.of(values);
    }
}
