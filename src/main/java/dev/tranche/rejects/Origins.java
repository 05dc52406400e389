package dev.tranche.rejects;

/** An origin is the name of a window, or {@code file:line}, or {@code file!/entry:line} for a zip. */
public final class Origins {
    private static final String WITHIN = "!/";

    private Origins() {}

    public static String entry(String file, String entry) {
        return file + WITHIN + entry;
    }

    public static boolean isLine(String origin) {
        return origin.indexOf(':') >= 0;
    }

    /** The window or the file. */
    public static String part(String origin) {
        return isLine(origin)
                ? origin.substring(0, origin.contains(WITHIN) ? origin.indexOf(WITHIN) : origin.lastIndexOf(':'))
                : origin;
    }
}
