package dev.tranche.load;

import dev.tranche.config.CsvInput;
import dev.tranche.format.FileRows;
import dev.tranche.format.InputFiles;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.rejects.ErrorColumn;
import dev.tranche.rejects.ErrorDownload;
import dev.tranche.rejects.ErrorLog;
import dev.tranche.rejects.Scratch;
import dev.tranche.rejects.StoredRow;
import dev.tranche.rejects.StoredRows;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.Names;
import dev.tranche.row.ValueText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A download of error rows that the user has corrected. */
final class CorrectedDownload {
    private static final int MOST_IDS = 1000;

    private final Path file;
    private final String job;
    private final Scratch seen;
    private long skipped;

    CorrectedDownload(Path file, String job, ErrorLog errors) {
        if (!Files.isRegularFile(file)) {
            throw new ConfigException("--file: there is no file " + file + ".");
        }
        this.file = file;
        this.job = job;
        seen = errors.scratch("CREATE TABLE seen (id TEXT PRIMARY KEY)");
    }

    /** That is how spreadsheets save where 1.000 is a thousand. */
    boolean hasSemicolons() {
        try (InputStream in = InputFiles.content(file)) {
            return new String(in.readNBytes(40), StandardCharsets.ISO_8859_1).contains(";");
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + file, e);
        }
    }

    /** The rows that are not open error rows of the job, or that came before. */
    long skipped() {
        return skipped;
    }

    /** Hands over each open row with its values in the file, or in the error table where the file lacks a column. */
    void read(StoredRows stored, BiConsumer<StoredRow, List<@Nullable String>> action) {
        String idName = ErrorColumn.ID.columnName();
        List<String> expected =
                Stream.concat(Stream.of(idName), stored.columns().stream()).toList();
        try (FileRows rows = InputFiles.open(file, CsvInput.DEFAULT, expected)) {
            List<String> header = Column.names(rows.columns()).stream()
                    .map(ErrorDownload::restore)
                    .toList();
            int id = placeOf(idName, header);
            if (id < 0) {
                throw new DataRefusedException(file.getFileName() + " has no column " + idName
                        + ". Replay a file that `tranche errors " + job + " --csv FILE` wrote.");
            }
            int[] places = stored.storedNames().stream()
                    .mapToInt(name -> placeOf(name, header))
                    .toArray();
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                rows.badLines().stream().findFirst().ifPresent(bad -> {
                    throw new DataRefusedException(
                            file.getFileName() + ":" + bad.line() + ": " + bad.reason() + ". Nothing was replayed.");
                });
                for (int from = 0; from < batch.size(); from += MOST_IDS) {
                    join(batch.range(from, Math.min(batch.size(), from + MOST_IDS)), id, places, stored, action);
                }
            }
        }
    }

    private static int placeOf(String name, List<String> header) {
        return Names.matching(name, header, each -> each).stream()
                .findFirst()
                .map(header::indexOf)
                .orElse(-1);
    }

    private void join(
            Batch batch,
            int idPlace,
            int[] places,
            StoredRows stored,
            BiConsumer<StoredRow, List<@Nullable String>> action) {
        var rowOf = new HashMap<String, Integer>();
        for (int row = 0; row < batch.size(); row++) {
            String id = String.valueOf(ValueText.of(batch.column(idPlace), row)).strip();
            if (seen.find("SELECT id FROM seen WHERE id = ?", id).isEmpty()) {
                seen.update("INSERT INTO seen VALUES (?)", id);
                rowOf.put(id, row);
            }
        }
        skipped += batch.size();
        stored.among(
                "'open'",
                List.copyOf(rowOf.keySet()),
                open -> Optional.ofNullable(rowOf.remove(open.id())).ifPresent(row -> {
                    var values = new ArrayList<@Nullable String>(open.values());
                    for (int i = 0; i < places.length; i++) {
                        if (places[i] >= 0) {
                            String text = ValueText.of(batch.column(places[i]), row);
                            values.set(i, text == null ? null : ErrorDownload.restore(text));
                        }
                    }
                    skipped--;
                    action.accept(open, values);
                }));
    }
}
