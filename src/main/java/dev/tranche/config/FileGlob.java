package dev.tranche.config;

import dev.tranche.row.Names;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A job's {@code source.files}. A file's name is its path below {@code base}.
 *
 * @param base the folders before the first wildcard, each with its slash
 * @param parts what must match below them, in any letter case: VENDOR.CSV is the same kind of file as vendor.csv
 */
public record FileGlob(String text, String base, List<Pattern> parts) {
    private static final Pattern ANY_FOLDERS = Pattern.compile("any folders");
    private static final Pattern UNFINISHED = Pattern.compile(
            "(?is)(\\.|~\\$|_started_|_committed_).*|.*(\\.(part|partial|tmp|crdownload|filepart)|~)|_SUCCESS|_(common_)?metadata");

    public static FileGlob parse(String text) {
        if (text.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+://.*")) {
            throw new IllegalArgumentException(
                    "this is a path, not an address. Put the address under `stores` in config/tranche.yaml,"
                            + " and write `source: {store: NAME, files: \"in/*.csv\"}`.");
        }
        if (text.isEmpty() || text.endsWith("/")) {
            throw new IllegalArgumentException("this names no file. For all of a folder's, end it with `*`.");
        }
        String fixed = text.replaceFirst("(?s)[*?].*", "");
        String base = fixed.substring(0, fixed.lastIndexOf('/') + 1);
        String rest = text.substring(base.length())
                .replaceFirst("(^|/)\\*\\*$", "$1**/*")
                .replaceAll("(\\*\\*/)+", "**/");
        return new FileGlob(
                text,
                base,
                Pattern.compile("/+")
                        .splitAsStream(rest)
                        .map(part -> part.equals("**") ? ANY_FOLDERS : Names.wildcard(part.toLowerCase(Locale.ROOT)))
                        .toList());
    }

    /** Names that editors, transfer programs and Spark give to files that are no data, or not yet. */
    public static boolean isUnfinished(String fileName) {
        return UNFINISHED.matcher(fileName).matches();
    }

    public static String lastPart(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public boolean hasFolders() {
        return text.contains("/");
    }

    public boolean hasWildcard() {
        return text.contains("*") || text.contains("?");
    }

    /** Whatever folder it lies in. */
    public boolean matchesLastPart(String name) {
        return parts.get(parts.size() - 1)
                .matcher(lastPart(name).toLowerCase(Locale.ROOT))
                .matches();
    }

    public boolean matches(String name) {
        return matchesLastPart(name) && !isUnfinished(lastPart(name)) && reaches(0, foldersOf(name), true);
    }

    /** Whether a folder below the base, given without its last slash, may have a file that matches. */
    public boolean enters(String folder) {
        return reaches(0, foldersOf(folder + "/"), false);
    }

    private static List<String> foldersOf(String name) {
        List<String> all = List.of(name.toLowerCase(Locale.ROOT).split("/", -1));
        return all.subList(0, all.size() - 1);
    }

    private boolean reaches(int part, List<String> folders, boolean toTheEnd) {
        if (part == parts.size() - 1) {
            return folders.isEmpty();
        }
        Pattern pattern = parts.get(part);
        boolean any = pattern.equals(ANY_FOLDERS);
        if (folders.isEmpty()) {
            return !toTheEnd || (any && reaches(part + 1, folders, true));
        }
        String folder = folders.get(0);
        List<String> rest = folders.subList(1, folders.size());
        // As in Hive and Spark, a wildcard passes over folders such as _temporary and .staging.
        boolean hidden = folder.matches("(?s)[._][^=]*");
        return any
                ? reaches(part + 1, folders, toTheEnd) || (!hidden && reaches(part, rest, toTheEnd))
                : pattern.matcher(folder).matches()
                        && !(hidden && pattern.matcher("x" + folder).matches())
                        && reaches(part + 1, rest, toTheEnd);
    }
}
