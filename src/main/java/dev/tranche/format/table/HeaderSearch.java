package dev.tranche.format.table;

import static java.util.stream.Collectors.toSet;

import dev.tranche.format.Blanks;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.table.Sample.Line;
import dev.tranche.problem.DataRefusedException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Finds a file's separator and header: by the names that the job expects or, with none, by the table's shape. */
public final class HeaderSearch {
    private static final int NAMES_SHOWN = 8;

    private final ReadRequest file;
    private final Collection<String> expected;

    record Found(Sample sample, Line header) {
        boolean isSplit() {
            return header.width() > 1;
        }
    }

    public HeaderSearch(ReadRequest file) {
        this.file = file;
        expected = file.expected().names();
    }

    private Set<String> lowerCaseNames() {
        return expected.stream()
                .map(name -> Blanks.strip(name).toLowerCase(Locale.ROOT))
                .collect(toSet());
    }

    /** How many of the job's columns a table has or, if the job names none, how many at all. Zero if there is no table. */
    public int fit(Cut cut) {
        Sample sample = Sample.take(file, cut, lowerCaseNames());
        if (sample.failure() != null) {
            throw sample.failure();
        }
        if (!file.csv().layout().header()) {
            return Sample.usualWidth(sample.lines());
        }
        return (expected.isEmpty()
                        ? sample.headerByShape().map(Line::filled)
                        : sample.headerByNames().map(Line::known))
                .orElse(0);
    }

    /** The first of the cuts wins where the header has none of their separators. */
    Found find(List<Cut> cuts) {
        Set<String> names = lowerCaseNames();
        List<Sample> samples =
                cuts.stream().map(cut -> Sample.take(file, cut, names)).toList();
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

    private void check(Found found, boolean separatorIsGuessed) {
        Line header = found.header();
        if (!header.couldBeHeader()) {
            throw file.refusal("line " + header.number() + " has numbers or dates where the column names should be."
                    + " Add a header line, or set source.csv.header to false.");
        }
        boolean setApart = !found.sample().has(header.number() - 1);
        for (Line line : found.sample().lines()) {
            if (line.number() >= header.number()) {
                break;
            }
            // With one column, only an empty line can tell a title from a row.
            if (line.couldBeRowOf(header) && !(header.filled() == 1 && setApart && line.values() == 0)) {
                throw file.refusal("line " + line.number() + " looks like data, but stands above the header on line "
                        + header.number() + ". Move it below the header, or set source.skip-lines.");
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
        return file.refusal(
                "no header was found in its first " + Sample.LAST_HEADER_LINE + " lines. Add a line that"
                        + " names the columns" + (expected.isEmpty() ? "" : " (" + names + ")")
                        + ", or if it has one, check the names and source.csv.delimiter. If it has none, set source.csv.header to false.");
    }

    private static String shown(Found found) {
        return found.sample().cut().label();
    }
}
