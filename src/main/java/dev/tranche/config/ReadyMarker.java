package dev.tranche.config;

import dev.tranche.row.Names;
import java.util.Locale;

/** A job's {@code source.ready}: the name of the file that says that a data file beside it is complete. */
public record ReadyMarker(String template) {
    private static final String FILE = "{file}";
    private static final String STEM = "{stem}";

    static ReadyMarker parse(String template) {
        String rest = template.replace(FILE, "").replace(STEM, "");
        if (rest.isEmpty() || rest.matches("(?s).*[/*?{}].*")) {
            throw new IllegalArgumentException(
                    "expected the name of a file beside the data, such as \"{file}.ok\", \"{stem}.done\" or _SUCCESS.");
        }
        return new ReadyMarker(template);
    }

    /** The marker's path, for that of a data file. */
    public String of(String path) {
        String name = FileGlob.lastPart(path);
        return path.substring(0, path.length() - name.length())
                + template.replace(STEM, name.replaceFirst("\\.[^.]*$", "")).replace(FILE, name);
    }

    /** Whether one marker stands for all of a folder's files. */
    public boolean isShared() {
        return !template.contains(FILE) && !template.contains(STEM);
    }

    public boolean isMarker(String path) {
        return Names.wildcard(template.replace(FILE, "*").replace(STEM, "*").toLowerCase(Locale.ROOT))
                .matcher(FileGlob.lastPart(path).toLowerCase(Locale.ROOT))
                .matches();
    }
}
