package dev.tranche.load;

import java.text.Normalizer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the values of a row's key.
 *
 * @param loose is the same for keys that a database may take for equal: it overlooks case, accents, punctuation and a
 *     fraction's last zeros. Error tables store it, so it may never change.
 * @param exact with {@code loose}, tells any two keys apart
 */
record KeyHash(long loose, long exact) {
    private static final int END_OF_VALUE = 0x10000;

    /** A key with a NULL matches no row. */
    static Optional<KeyHash> of(List<@Nullable String> values) {
        long loose = 1;
        long exact = 2;
        for (String value : values) {
            if (value == null) {
                return Optional.empty();
            }
            boolean ascii = true;
            for (int i = 0; i < value.length(); i++) {
                exact = mix(exact, value.charAt(i));
                ascii &= value.charAt(i) < 128;
            }
            exact = mix(exact, END_OF_VALUE);
            loose = mix(
                    loosely(loose, ascii ? value : Normalizer.normalize(value, Normalizer.Form.NFKD)), END_OF_VALUE);
        }
        return Optional.of(new KeyHash(loose, exact));
    }

    private static long loosely(long start, String value) {
        int end = value.length();
        for (int point = value.lastIndexOf('.'); point >= 0 && value.charAt(end - 1) == '0'; ) {
            end--;
        }
        long hash = start;
        for (int i = 0; i < end; i++) {
            char next = value.charAt(i);
            if (Character.isLetterOrDigit(next) || Character.isSurrogate(next) || (next == '-' && i == 0)) {
                hash = mix(hash, Character.toLowerCase(next));
            }
        }
        return hash;
    }

    static long mix(long hash, long next) {
        long mixed = (hash ^ next) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return mixed ^ (mixed >>> 32);
    }

    /** As an error table holds it. */
    String stored() {
        return Long.toString(loose);
    }

    /** Where a filter of 8 million bits notes a loose hash. */
    static int bit(long loose) {
        return (int) (loose >>> 41);
    }
}
