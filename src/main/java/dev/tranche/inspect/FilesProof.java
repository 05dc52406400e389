package dev.tranche.inspect;

import dev.tranche.export.ExportTarget;
import dev.tranche.export.PublishedRows;
import dev.tranche.inspect.VerifyReport.Kind;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.ObjectNames;
import dev.tranche.publish.PublishedFolder;
import dev.tranche.row.Conversion;
import dev.tranche.row.Sha256;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Of a folder, each of whose files is one window's, and has its hash in the manifest. */
final class FilesProof extends FolderProof {
    private final PublishedFolder folder;
    private final Path scratch;
    private final Set<String> listed;
    private final Optional<PublishedRows> published;

    FilesProof(ExportTarget target, PublishedFolder folder, Path scratch) {
        super(target);
        this.folder = folder;
        this.scratch = scratch;
        listed = folder.objects().stream().map(StoredObject::key).collect(Collectors.toSet());
        published = layout().map(PublishedRows::of);
    }

    @Override
    void checkObjects() {
        var expected = new HashSet<String>();
        entries()
                .forEach((window, entry) -> entry.files().forEach(file -> {
                    expected.add(file.object());
                    if (!listed.contains(file.object()) && !isPending(window)) {
                        differs(
                                Kind.MISSING,
                                file.object(),
                                file.object() + " is in the manifest, but not in the folder");
                    }
                }));
        for (StoredObject object : folder.objects()) {
            String window = ObjectNames.stemOf(object.key());
            if (!expected.contains(object.key()) && !isPending(window)) {
                differs(Kind.STRAY, object.key(), object.key() + " is in the folder, but not in the manifest");
            }
        }
    }

    @Override
    Optional<RowTally> tally(String window, Manifest.Entry entry, List<String> summed, List<VerifyReport.File> found) {
        long listedRows = entry.files().stream().mapToLong(Manifest.File::rows).sum();
        if (listedRows != entry.rows()) {
            differs(
                    Kind.CHANGED,
                    window,
                    "the manifest gives window " + window + " " + entry.rows() + " rows, and its files " + listedRows);
        }
        var tally = new RowTally(columns(), summed);
        boolean readable = true;
        for (Manifest.File file : entry.files()) {
            readable &= listed.contains(file.object()) && read(file, tally, found);
        }
        return readable ? Optional.of(tally) : Optional.empty();
    }

    private boolean read(Manifest.File file, RowTally tally, List<VerifyReport.File> found) {
        long before = tally.rows();
        try {
            PublishedRows.withCopy(folder.store(), file.object(), scratch, copy -> {
                String sha256 = compareBytes(file, copy);
                PublishedRows rows = published.orElseThrow();
                // The source's rows come spelled for the file, so these are spelled the same way.
                List<Conversion> spellings = rows.columns().stream()
                        .map(column -> rows.format().spelling(column.type()))
                        .toList();
                rows.read(
                        copy,
                        file.object(),
                        batch -> tally.add(
                                IntStream.range(0, spellings.size())
                                        .mapToObj(column ->
                                                spellings.get(column).apply(batch.column(column), (row, reason) -> {}))
                                        .toList(),
                                batch.size()));
                found.add(new VerifyReport.File(
                        file.object(), tally.rows() - before, copy.toFile().length(), sha256));
            });
        } catch (DataRefusedException e) {
            differs(Kind.UNREADABLE, file.object(), e.getMessage());
            return false;
        }
        compare(file, "rows", tally.rows() - before, file.rows());
        return true;
    }

    /** Returns the hash that it has. */
    private String compareBytes(Manifest.File file, Path copy) {
        try {
            String sha256 = Sha256.of(Files.newInputStream(copy));
            compare(file, "bytes", Files.size(copy), file.bytes());
            compare(file, "SHA-256", sha256, file.sha256());
            return sha256;
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + copy, e);
        }
    }

    private void compare(Manifest.File file, String what, Object found, Object expected) {
        if (!found.equals(expected)) {
            differs(
                    Kind.CHANGED,
                    file.object(),
                    file.object() + ": " + what + " " + found + ", in the manifest " + expected);
        }
    }
}
