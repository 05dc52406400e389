package dev.tranche.store;

import dev.tranche.row.Window;
import java.util.List;
import java.util.Optional;

/** The fixed names of a folder's objects. */
public record ObjectNames(String folder, Layout layout) {
    /** Readers of a Hive layout want every file at the same depth, and take this for NULL. */
    private static final String NO_PARTITION = "__HIVE_DEFAULT_PARTITION__";

    /** The folder levels of a Hive layout, which its readers see as columns. */
    public List<String> partitions() {
        Layout.Windows window = layout.window();
        if (!layout.hive() || window == null) {
            return List.of();
        }
        List<String> levels = List.of("year", "month", "day", "hour");
        return window.every().equals("week")
                ? List.of("year", "week")
                : levels.subList(0, levels.indexOf(window.every()) + 1);
    }

    public String keyOf(Window window) {
        var key = new StringBuilder(folder).append('/');
        String[] values = window.name().split("-W|-|T", -1);
        List<String> partitions = partitions();
        for (int level = 0; level < partitions.size(); level++) {
            boolean known = window instanceof Window.Dated && level < values.length;
            key.append(partitions.get(level))
                    .append('=')
                    .append(known ? values[level] : NO_PARTITION)
                    .append('/');
        }
        return key.append(window.name()).append('.').append(layout.format()).toString();
    }

    /** The name of the window that has this key, if one does. */
    Optional<String> windowOf(String key) {
        String name = key.substring(key.lastIndexOf('/') + 1).replaceFirst("\\..*", "");
        return Window.find(name).filter(window -> keyOf(window).equals(key)).map(Window::name);
    }
}
