package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.LoadConfig;
import dev.tranche.ledger.Receipts;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Names;
import dev.tranche.run.Run;
import dev.tranche.run.RunRequest;
import dev.tranche.source.InputFile;
import dev.tranche.source.RowSample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** Finds a file that would add most of an earlier one again. Rows are compared by the values that the target gets. */
final class AppendedRows {
    static final String REMEDY =
            "Load only the new rows, or run with --force. If files come again corrected, use `mode: replace-file`.";

    private record Appended(String file, long run, RowSample sample) {}

    private final Run run;

    /** The columns that the job fills itself, such as with the name of the file. */
    private final List<String> constants;

    private final List<Appended> earlier = new ArrayList<>();
    private RowSample.Builder offered = new RowSample.Builder();

    /** A row that was rejected may well be sent again. */
    private RowSample.Builder accepted = new RowSample.Builder();

    AppendedRows(Run run, Receipts receipts) {
        this(run);
        receipts.samples(RowSample.FILES_COMPARED)
                .forEach(sample ->
                        earlier.add(new Appended(sample.file(), sample.run(), RowSample.parse(sample.text()))));
    }

    /** Compares only the files of this run with each other. */
    AppendedRows(Run run) {
        this.run = run;
        constants = run.job().columns().stream()
                .filter(column -> !(column.origin() instanceof ColumnConfig.From))
                .map(ColumnConfig::name)
                .toList();
    }

    void sawJudged(Batch rows, List<String> columns, IntPredicate written) {
        var fromFile = new HashMap<String, ColumnVector>();
        for (int place = 0; place < columns.size(); place++) {
            if (Names.matching(columns.get(place), constants, name -> name).isEmpty()) {
                fromFile.put(columns.get(place), rows.column(place));
            }
        }
        long[] hashes = RowSample.Builder.hashes(fromFile, rows.size());
        offered.add(hashes, row -> true);
        accepted.add(hashes, written);
    }

    /** Once all of a file's rows have been seen. Returns the sample for its receipt. */
    RowSample endOf(InputFile file) {
        RowSample rows = offered.build();
        if (!run.has(RunRequest.Flag.FORCE)) {
            objectToRepeat(
                    file.name(),
                    earlier.stream()
                            .filter(other -> rows.repeats(other.sample()))
                            .toList());
        }
        RowSample sample = accepted.build();
        earlier.add(new Appended(file.name(), run.id(), sample));
        if (earlier.size() > RowSample.FILES_COMPARED) {
            earlier.remove(0);
        }
        offered = new RowSample.Builder();
        accepted = new RowSample.Builder();
        return sample;
    }

    private void objectToRepeat(String file, List<Appended> repeated) {
        if (repeated.isEmpty()) {
            return;
        }
        if (requireNonNull(run.job().load()).mode() == LoadConfig.Mode.APPEND) {
            throw new DataRefusedException(
                    repeats(file, repeated.get(0)) + " appended, so they would be loaded twice. " + REMEDY);
        }
        if (requireNonNull(run.job().load()).mode() != LoadConfig.Mode.REPLACE_FILE) {
            throw new DataRefusedException(
                    file + " repeats the rows of " + repeated.get(0).file()
                            + ", which came with it. Set `source.several` to `versions` if the last one stands, or to `parts` if they add up.");
        }
        if (earlier.stream().anyMatch(other -> other.file().equals(file))) {
            return;
        }
        for (Appended other : repeated) {
            if (isNamedAfter(file, other.file())) {
                throw new DataRefusedException(repeats(file, other) + " loaded, so they would be there twice. Name it "
                        + other.file() + " to replace that file, or run with --force.");
            }
        }
        // Where rows carry their file's name, the files may be snapshots that differ little.
        run.context()
                .warn(repeats(file, repeated.get(0))
                        + " loaded. Both stay: a file replaces only the one of its own name.");
    }

    private static String repeats(String file, Appended other) {
        return file + " repeats the rows of " + other.file() + ", which run " + other.run();
    }

    /** As {@code day1 (2).csv} and {@code day1.csv.gz} are after {@code day1.csv}, and {@code day10.csv} is not. */
    private static boolean isNamedAfter(String name, String original) {
        String stem = original.replaceFirst("(?i)\\.[a-z]+(\\.gz)?$", "");
        return Pattern.compile("(?iU)(?<!\\p{Alnum})" + Pattern.quote(stem) + "(?!\\p{Alnum})")
                .matcher(name)
                .find();
    }
}
