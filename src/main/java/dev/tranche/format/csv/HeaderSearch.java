package dev.tranche.format.csv;

import static java.util.stream.Collectors.toSet;

import dev.tranche.format.Blanks;
import dev.tranche.format.csv.Sample.Line;
import dev.tranche.problem.DataRefusedException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a file's separator and header: by the names that the job expects or, with none, by the table's shape. */
final class HeaderSearch {
    /** The first wins where the header has none of them. */
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

    private static final Pattern EXCEL_HINT = Pattern.compile("(?i)\"?sep=([\\t!#-~])\"?[,;\\t]*");
    private static final int NAMES_SHOWN = 8;

    private final CsvFile file;
    private final Collection<String> expected;

    record Found(Sample sample, Line header) {
        boolean isSplit() {
            return header.width() > 1;
        }
    }

    HeaderSearch(CsvFile file, Collection<String> expected) {
        this.file = file;
        this.expected = expected;
    }

    Found find(@Nullable Character delimiter) {
        Set<String> names = expected.stream()
                .map(name -> Blanks.strip(name).toLowerCase(Locale.ROOT))
                .collect(toSet());
        List<Sample> samples = (delimiter == null ? separators() : List.of(delimiter))
                .stream().map(separator -> Sample.take(file, separator, names)).toList();
        Comparator<Found> bestFirst = Comparator.comparing(
                        (Found found) -> -found.header().known())
                .thenComparing(found -> !found.isSplit())
                .thenComparing(found -> found.sample().countAsWideAs(found.header()) == 1)
                .thenComparing(found -> found.header().number())
                .thenComparing(found -> found.isSplit() ? -found.sample().countAsWideAs(found.header()) : 0);
        List<Found> candidates = samples.stream()
                .flatMap(sample -> (names.isEmpty() ? sample.headerByShape() : sample.headerByNames())
                        .map(header -> new Found(sample, header)).stream())
                .sorted(bestFirst)
                .toList();
        if (candidates.isEmpty()) {
            throw noHeader(samples);
        }
        Found best = candidates.get(0);
        if (best.isSplit() && candidates.size() > 1 && bestFirst.compare(best, candidates.get(1)) == 0) {
            throw file.refusal("its separator may be " + shown(best) + " or " + shown(candidates.get(1))
                    + ". Set source.csv.delimiter.");
        }
        check(best, samples.size() > 1);
        return best;
    }

    private List<Character> separators() {
        try (var scanner = new CsvScanner(file, ',')) {
            Matcher hint = EXCEL_HINT.matcher(scanner.next() ? scanner.rawText() : "");
            return hint.matches() ? List.of(hint.group(1).charAt(0)) : SEPARATORS;
        } catch (DataRefusedException noHint) {
            // If the comma was not to blame, the samples will meet the same fault.
            return SEPARATORS;
        }
    }

    private void check(Found found, boolean separatorIsGuessed) {
        Line header = found.header();
        if (!header.couldBeHeader()) {
            throw file.refusal("line " + header.number() + " has numbers or dates where the column names should be."
                    + " Add a header line.");
        }
        boolean setApart = !found.sample().has(header.number() - 1);
        for (Line line : found.sample().lines()) {
            if (line.number() >= header.number()) {
                break;
            }
            // With one column, only an empty line can tell a title from a row.
            if (line.couldBeRowOf(header) && !(header.filled() == 1 && setApart && line.values() == 0)) {
                throw file.refusal("line " + line.number() + " looks like data, but stands above the header on line "
                        + header.number() + ". Move it below the header, or remove it.");
            }
            if (expected.isEmpty() && separatorIsGuessed && !setApart && isLoneWord(line)) {
                throw file.refusal("line " + line.number() + " may be a title, or the header of a single column whose"
                        + " values contain " + shown(found) + ". Set source.csv.delimiter.");
            }
        }
    }

    private static boolean isLoneWord(Line line) {
        return line.width() == 1 && !line.isRemark() && line.first().matches("[^# ]+");
    }

    private DataRefusedException noHeader(List<Sample> samples) {
        Sample first = samples.get(0);
        if (first.failure() != null) {
            return first.failure();
        }
        if (samples.stream().allMatch(sample -> sample.lines().isEmpty())) {
            return file.refusal("it is empty, or starts with over " + Sample.LAST_HEADER_LINE
                    + " empty lines. Even a file with no rows needs a header line.");
        }
        String names = String.join(", ", expected.stream().limit(NAMES_SHOWN).toList())
                + (expected.size() > NAMES_SHOWN ? ", ..." : "");
        return file.refusal("no header was found in its first " + Sample.LAST_HEADER_LINE + " lines. Add a line that"
                + " names the columns" + (expected.isEmpty() ? "" : " (" + names + ")")
                + ", or if it has one, check the names and source.csv.delimiter.");
    }

    private static String shown(Found found) {
        char separator = found.sample().separator();
        return separator == '\t' ? "a tab" : "`" + separator + "`";
    }
}
