package dev.tranche.problem;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.JaroWinklerSimilarity;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what the user probably meant, and keeps lists in messages short. */
public final class Suggestions {
    private static final int MOST_LISTED = 10;
    private static final double ALIKE = 0.87;

    private Suggestions() {}

    /** Up to {@code most} of the candidates that are near the name, the most similar first. */
    public static List<String> nearest(String name, Collection<String> candidates, int most) {
        return bySimilarity(
                name,
                candidates.stream()
                        .filter(other -> isNear(name.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT)))
                        .toList(),
                most);
    }

    /** The same for candidates that are likely for another reason than their names. */
    public static List<String> bySimilarity(String name, Collection<String> candidates, int most) {
        var similarity = new JaroWinklerSimilarity();
        String wanted = name.toLowerCase(Locale.ROOT);
        return candidates.stream()
                .sorted(Comparator.comparingDouble(
                        candidate -> -similarity.apply(wanted, candidate.toLowerCase(Locale.ROOT))))
                .limit(most)
                .toList();
    }

    /** A slip or two of the keys away, or the same with a word more or less. */
    private static boolean isNear(String name, String other) {
        String shorter = name.length() <= other.length() ? name : other;
        String longer = name.length() <= other.length() ? other : name;
        return areAlike(name, other)
                || (shorter.length() >= 3 && longer.contains(shorter))
                || List.of(longer.split("[^\\p{Alnum}]+")).contains(shorter)
                || hasSameLetters(name, other)
                || (longer.length() >= 2
                        && new LevenshteinDistance(Math.max(1, longer.length() / 4)).apply(name, other) >= 0);
    }

    private static boolean hasSameLetters(String name, String other) {
        return Arrays.equals(
                name.chars().sorted().toArray(), other.chars().sorted().toArray());
    }

    /** Whether one name could well be the other, misspelt or renamed. */
    public static boolean areAlike(String name, String other) {
        return new JaroWinklerSimilarity().apply(name.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT))
                >= ALIKE;
    }

    /** A sentence to append to a message, or nothing when no candidate is near. */
    public static String didYouMean(String name, Collection<String> candidates) {
        return nearest(name, candidates, 1).stream()
                .map(best -> " Did you mean `" + best + "`?")
                .collect(joining());
    }

    public static String some(Collection<String> items) {
        String first = items.stream().limit(MOST_LISTED).collect(joining(", "));
        return items.size() <= MOST_LISTED ? first : first + " and " + (items.size() - MOST_LISTED) + " more";
    }
}
