package dev.tranche.export;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.SpoolFile;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Sha256;
import dev.tranche.row.Window;
import dev.tranche.run.Spool;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one window of one output to the spool, hashing it on the way. With no rows there is no file. */
final class SpoolWriter {
    /** The most that a number or date takes as text, with its delimiter; a text value may double, and gain quotes. */
    private static final int WIDEST_FIXED_VALUE = 44;

    /** One file under way. */
    private final class Part extends OutputStream {
        final Path path = spool.newFile();
        final OutputStream file = new BufferedOutputStream(Files.newOutputStream(path), 64 * 1024);
        final MessageDigest digest = Sha256.start();
        long bytes;
        long rows;

        Part() throws IOException {}

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] content, int start, int length) throws IOException {
            file.write(content, start, length);
            digest.update(content, start, length);
            bytes += length;
        }
    }

    private final ExportOutput output;
    private final @Nullable ColumnVector label;
    private final List<Column> columns;
    private final String header;
    private final Spool spool;
    private final long memoryBytes;
    private final List<SpoolFile> finished = new ArrayList<>();
    private @Nullable Part part;
    private @Nullable BatchWriter writer;

    SpoolWriter(ExportOutput output, Window window, String header, Spool spool, long memoryBytes) {
        this.output = output;
        label = output.labelsRows() ? ColumnVector.ofText(window.name()) : null;
        columns = Stream.concat(
                        output.columns().stream(),
                        Stream.ofNullable(label).map(any -> new Column(WindowColumn.LABEL, ColumnType.TEXT)))
                .toList();
        this.header = header;
        this.spool = spool;
        this.memoryBytes = memoryBytes;
    }

    void write(Batch rows) {
        Batch batch = label == null ? rows : labelled(rows, label);
        try {
            for (int from = 0, to; from < batch.size(); from = to) {
                if (part == null || writer == null) {
                    part = new Part();
                    writer = output.format().open(columns, header, part, memoryBytes);
                }
                to = endOfWhatFits(batch, from, part.bytes + writer.buffered());
                // A row that is too large for any file gets one to itself.
                to = part.rows == 0 ? Math.max(to, from + 1) : to;
                if (to == from) {
                    finish();
                } else {
                    writer.write(batch.range(from, to));
                    part.rows += to - from;
                }
            }
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    private static Batch labelled(Batch rows, ColumnVector label) {
        var labels = new ColumnVector(ColumnType.TEXT, rows.size());
        while (labels.size() < rows.size()) {
            labels.addFrom(label, 0);
        }
        return new Batch(
                Stream.concat(rows.columns().stream(), Stream.of(labels)).toList(), rows.size());
    }

    private int endOfWhatFits(Batch batch, int from, long used) {
        long most = output.output().mostFileBytes();
        int to = batch.size();
        while (most > 0 && to > from && used + mostBytes(batch, from, to) > most) {
            to = from + (to - from) / 2;
        }
        return to;
    }

    private static long mostBytes(Batch batch, int from, int to) {
        long bytes = 0;
        for (ColumnVector column : batch.columns()) {
            bytes += column.isHeldAsLong()
                    ? (long) WIDEST_FIXED_VALUE * (to - from)
                    : 2L * (column.start(to) - column.start(from)) + 20L * (to - from);
        }
        return bytes;
    }

    List<SpoolFile> finish() {
        if (part != null && writer != null) {
            try {
                writer.finish();
                part.file.close();
            } catch (IOException e) {
                throw cannotWrite(e);
            }
            finished.add(new SpoolFile(part.path, part.rows, part.bytes, Sha256.finish(part.digest)));
            part = null;
            writer = null;
        }
        return finished;
    }

    /** Deletes whatever has not been moved to the store. */
    void discard() {
        finished.forEach(file -> Spool.delete(file.path()));
        if (part != null) {
            try {
                part.file.close();
            } catch (IOException stillFull) {
                // The file is about to go.
            }
            Spool.delete(part.path);
            part = null;
            writer = null;
        }
    }

    private static OperationFailedException cannotWrite(IOException cause) {
        return OperationFailedException.cannot("write to var/spool", cause);
    }
}
