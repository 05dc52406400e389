package dev.tranche.server;

import dev.tranche.config.CsvInput;
import dev.tranche.format.FileRows;
import dev.tranche.format.InputFiles;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.rejects.ErrorColumn;
import dev.tranche.rejects.RejectBrowser;
import dev.tranche.rejects.RejectedRow;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ValueText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks through an uploaded download before any run is made of it. */
final class CorrectedUpload {
    private static final int MOST_NAMED = 10;

    private final Path file;
    private final RejectBrowser stored;
    private final List<String> firstStale = new ArrayList<>();
    private long open;
    private long stale;

    CorrectedUpload(Path file, RejectBrowser stored) {
        this.file = file;
        this.stored = stored;
    }

    /** Returns how many of its rows are open. */
    long refuseIfWrong() {
        String idName = ErrorColumn.ID.columnName();
        try (FileRows rows = InputFiles.open(file, CsvInput.DEFAULT, List.of(idName))) {
            List<String> header = Column.names(rows.columns()).stream()
                    .map(name -> name.toUpperCase(Locale.ROOT))
                    .toList();
            if (!header.contains(idName)) {
                throw new DataRefusedException(
                        "The file has no column " + idName + ". Upload a corrected download of this job's rejects.");
            }
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                rows.badLines().stream().findFirst().ifPresent(bad -> {
                    throw new DataRefusedException(
                            "Line " + bad.line() + ": " + bad.reason() + ". Nothing was replayed.");
                });
                for (int from = 0; from < batch.size(); from += Call.MOST_LISTED) {
                    compare(
                            batch.range(from, Math.min(batch.size(), from + Call.MOST_LISTED)),
                            header.indexOf(idName),
                            header.indexOf(RejectBrowser.VERSION_COLUMN));
                }
            }
        } catch (DataRefusedException refused) {
            throw refused.reworded(refused.getMessage().replace(file.toString(), "The file"));
        }
        if (stale > 0) {
            throw new Refusal(
                    409,
                    "Nothing was replayed, since " + stale
                            + " of the file's rows may have been corrected after it was downloaded, such as "
                            + String.join(", ", firstStale)
                            + ". Take them out of the file, or download the rejects again.");
        }
        if (open == 0) {
            throw new DataRefusedException("None of the file's rows is an open reject of this job.");
        }
        return open;
    }

    /** The command line's download has no versions, so it may overwrite only rows that nobody has corrected. */
    private void compare(Batch batch, int idPlace, int versionPlace) {
        var versions = new HashMap<String, @Nullable String>();
        for (int row = 0; row < batch.size(); row++) {
            versions.put(
                    String.valueOf(ValueText.of(batch.column(idPlace), row)).strip(),
                    versionPlace < 0 ? null : ValueText.of(batch.column(versionPlace), row));
        }
        for (RejectedRow row : stored.rows(List.copyOf(versions.keySet())).values()) {
            if (row.status().equals("open")) {
                open++;
                String version = versions.get(row.id());
                Map<String, @Nullable String> corrected = row.original();
                if (version == null
                        ? corrected != null && !corrected.isEmpty()
                        : !version.strip().equals(row.version())) {
                    stale++;
                    if (firstStale.size() < MOST_NAMED) {
                        firstStale.add(row.id());
                    }
                }
            }
        }
    }
}
