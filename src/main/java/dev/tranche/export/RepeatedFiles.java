package dev.tranche.export;

import dev.tranche.ledger.ExportedSamples;
import dev.tranche.plan.Input;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import dev.tranche.source.FileSlice;
import dev.tranche.source.InputFile;
import dev.tranche.source.RowSample;
import dev.tranche.source.Slice;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Refuses to export a file that repeats most of a published one, since readers would get those rows twice. */
final class RepeatedFiles {
    private final JobContext context;
    private final List<ExportFolder> folders;

    /** By window, the published files and those that this run has read. */
    private final Map<String, RowSample> earlier = new HashMap<>();

    RepeatedFiles(JobContext context, List<ExportFolder> folders) {
        this.context = context;
        this.folders = folders;
        samples().latest(context.job().name(), RowSample.FILES_COMPARED).forEach((window, sample) -> {
            if (isPublished(window)) {
                earlier.put(window, RowSample.parse(sample));
            }
        });
    }

    private ExportedSamples samples() {
        return context.workspace().ledger().exportedSamples();
    }

    private boolean isPublished(String window) {
        return folders.stream()
                .anyMatch(folder -> folder.state().manifest().windows().containsKey(window));
    }

    /** The file, whose reading ends in the refusal if it is a repeat. So no pass is made for the check alone. */
    Slice guard(FileSlice file) {
        return new Guarded(file);
    }

    private synchronized void admit(FileSlice file, RowSample sample) {
        String window = file.window().name();
        if (!isPublished(window) && !context.has(RunRequest.Flag.FORCE) && !context.has(RunRequest.Flag.REBUILD)) {
            earlier.forEach((other, itsSample) -> {
                if (!other.equals(window) && sample.repeats(itsSample)) {
                    throw new DataRefusedException(file.name() + " repeats the rows of " + other
                            + ", so readers would get them twice. Export only the new rows, or run with --force.");
                }
            });
        }
        samples().add(context.job().name(), window, sample.text());
        earlier.put(window, sample);
    }

    private final class Guarded implements Slice {
        private final FileSlice file;

        Guarded(FileSlice file) {
            this.file = file;
        }

        @Override
        public Window window() {
            return file.window();
        }

        @Override
        public String name() {
            return file.name();
        }

        @Override
        public RowChecker checker() {
            return file.checker();
        }

        @Override
        public Optional<InputFile> file() {
            return file.file();
        }

        @Override
        public List<Column> sourceColumns() {
            return file.sourceColumns();
        }

        @Override
        public void preview(
                Collection<String> columns, long mostRowBytes, Consumer<Map<String, ColumnVector>> consumer) {
            file.preview(columns, mostRowBytes, consumer);
        }

        @Override
        public void read(List<Input.Read> reads, long mostRowBytes, Consumer<SourceRows> consumer) {
            var sample = new RowSample.Builder();
            file.read(reads, mostRowBytes, rows -> {
                var columns = new HashMap<String, ColumnVector>();
                for (int place = 0; place < reads.size(); place++) {
                    columns.put(reads.get(place).column().name(), rows.batch().column(place));
                }
                sample.add(RowSample.Builder.hashes(columns, rows.batch().size()), row -> true);
                consumer.accept(rows);
            });
            admit(file, sample.build());
        }
    }
}
