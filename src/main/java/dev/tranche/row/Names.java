package dev.tranche.row;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** How the name of a column or table is matched: exactly, else ignoring case. */
public final class Names {
    private Names() {}

    /** The candidates that match. More than one means that the name is ambiguous. */
    public static <T> List<T> matching(String name, Collection<T> candidates, Function<T, String> nameOf) {
        List<T> exact = candidates.stream()
                .filter(candidate -> nameOf.apply(candidate).equals(name))
                .toList();
        return exact.isEmpty()
                ? candidates.stream()
                        .filter(candidate -> nameOf.apply(candidate).equalsIgnoreCase(name))
                        .toList()
                : exact;
    }

    /** In the pattern {@code *} is any text, which it captures, and {@code ?} is one character. */
    public static Pattern wildcard(String pattern) {
        return Pattern.compile(
                Pattern.quote(pattern).replace("*", "\\E(.*)\\Q").replace("?", "\\E.\\Q"), Pattern.DOTALL);
    }
}
