package dev.tranche.database.external;

import dev.tranche.config.Output;
import java.util.ArrayList;
import java.util.List;

/** Collects, in words, where a reader's settings differ from a CSV output's. */
final class Disagreements {
    private final Output.Csv csv;
    private final List<String> found = new ArrayList<>();

    Disagreements(Output.Csv csv) {
        this.csv = csv;
    }

    void add(String disagreement) {
        found.add(disagreement);
    }

    void compare(String setting, String read, String written) {
        if (!read.equals(written)) {
            add(setting + ": the table expects " + shown(read) + ", the files have " + shown(written));
        }
    }

    void delimiter(String read) {
        compare("delimiter", read, String.valueOf(csv.delimiter()));
    }

    void skippedLines(int skipped) {
        if (skipped > (csv.header() ? 1 : 0)) {
            add("header: the table skips " + skipped + (skipped == 1 ? " line" : " lines") + " and the files have "
                    + (csv.header() ? "one header line" : "no header") + ", so rows would be lost");
        } else if (skipped == 0 && csv.header()) {
            add("header: the files have one, which the table would read as a row");
        }
    }

    void readsUncompressed() {
        if (csv.gzip()) {
            add("compression: the files are gzipped, and nothing unzips them for the table");
        }
    }

    private static String shown(String text) {
        return text.isEmpty()
                ? "none"
                : "`" + text.replace("\t", "\\t").replace("\r", "\\r").replace("\n", "\\n") + "`";
    }

    List<String> list() {
        return found;
    }
}
