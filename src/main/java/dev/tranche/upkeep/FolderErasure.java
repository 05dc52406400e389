package dev.tranche.upkeep;

import dev.tranche.config.Compression;
import dev.tranche.config.Output;
import dev.tranche.export.PublishedRows;
import dev.tranche.format.parquet.ParquetFormat;
import dev.tranche.format.parquet.ParquetReader;
import dev.tranche.format.parquet.WiderValues;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Erasure;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.PublishedFolder;
import dev.tranche.publish.RetiredFiles;
import dev.tranche.publish.SpoolFile;
import dev.tranche.row.Batch;
import dev.tranche.row.BatchWriter;
import dev.tranche.row.Column;
import dev.tranche.row.Sha256;
import dev.tranche.run.Spool;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Removes rows from a folder's files and from the copies that Tranche keeps of them. */
final class FolderErasure {
    private static final long WRITER_BYTES = 16L << 20;

    /** In place of the ETag of a file that is about to be written. */
    private static final String UNWRITTEN = "";

    private final PublishedFolder folder;
    private final Store store;
    private final Output output;
    private final Subject subject;
    private final Spool spool;
    private final Erasure erasure;
    private final Optional<Store.Lock> lock;
    private final CsvSieve csv;
    private final List<String> lacking = new ArrayList<>();

    /** {@code lock} is empty to change nothing. */
    FolderErasure(
            PublishedFolder folder,
            Output output,
            Subject subject,
            Spool spool,
            Optional<Store.Lock> lock,
            Erasure erasure) {
        this.folder = folder;
        this.output = output;
        this.subject = subject;
        this.spool = spool;
        this.lock = lock;
        this.erasure = erasure;
        store = folder.store();
        csv = new CsvSieve(
                subject,
                folder.manifest()
                        .map(Manifest::layout)
                        .filter(layout -> layout.format().startsWith("csv")));
    }

    void run() {
        if (folder.manifest().map(Manifest::table).isPresent()
                && !folder.objects().isEmpty()) {
            throw new DataRefusedException(
                    folder.label() + " is an Iceberg table, and the job no longer says `format: iceberg`.");
        }
        folder.manifest()
                .flatMap(manifest -> subject.positionsIn(manifest.layout().columns().stream()
                        .map(Layout.Field::name)
                        .toList()))
                .ifPresent(any -> erasure.searched());
        folder.objects().forEach(object -> erase(object, "live"));
        Stream.of(RetiredFiles.of(folder.folder()), RetiredFiles.standInsOf(folder.folder()))
                .flatMap(copies -> store.list(copies).stream())
                .forEach(object -> erase(object, "retired"));
        erasure.lackTheColumn(folder.label(), lacking);
    }

    private void erase(StoredObject object, String kind) {
        PublishedRows.withCopy(store, object.key(), spool.folder(), copy -> {
            try {
                erase(object, kind, copy);
            } catch (IOException | DataRefusedException e) {
                erasure.failed(folder.label() + ": " + object.key() + " cannot be searched: "
                        + String.valueOf(e.getMessage()).replace(copy.toString(), "it"));
            }
        });
    }

    private void erase(StoredObject object, String kind, Path copy) throws IOException {
        Optional<Sifted> found = sift(copy, Optional.empty());
        if (found.isEmpty()) {
            lacking.add(object.key());
            return;
        }
        erasure.searched();
        erasure.found(folder.label(), kind, found.get().erased(), 1);
        if (found.get().isElsewhere() && !kind.equals("live")) {
            erasure.cannotReach(folder.label() + ": " + object.key()
                    + " has no header, and has the value in another column than the job now has it in."
                    + " If its columns were in another order, delete the file.");
        }
        if (lock.isPresent() && found.get().erased() > 0) {
            Path rest = spool.newFile();
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(rest))) {
                sift(copy, Optional.of(out));
            }
            replace(object, hashOf(copy), new SpoolFile(rest, found.get().kept(), Files.size(rest), hashOf(rest)));
        } else if (lock.isPresent() && isUnwritten(object.key())) {
            list(
                    new Manifest.File(object.key(), found.get().kept(), object.bytes(), object.etag(), hashOf(copy)),
                    hashOf(copy));
        }
    }

    private boolean isUnwritten(String key) {
        return folder.manifest().stream()
                .flatMap(manifest -> manifest.windows().values().stream())
                .flatMap(entry -> entry.files().stream())
                .anyMatch(file -> file.object().equals(key) && file.etag().equals(UNWRITTEN));
    }

    private static String hashOf(Path file) throws IOException {
        return Sha256.of(Files.newInputStream(file));
    }

    /** By content, since an adopted file may have any name. */
    private Optional<Sifted> sift(Path file, Optional<OutputStream> out) throws IOException {
        try (var in = new BufferedInputStream(Files.newInputStream(file))) {
            in.mark(4);
            String start = HexFormat.of().formatHex(in.readNBytes(4));
            in.reset();
            if (start.equals("50415231")) {
                return siftParquet(file, out);
            }
            if (!start.startsWith("1f8b")) {
                return csv.copy(in, out.orElseGet(OutputStream::nullOutputStream));
            }
            try (var plain = new GZIPInputStream(in);
                    OutputStream packed =
                            out.isPresent() ? new GZIPOutputStream(out.get()) : OutputStream.nullOutputStream()) {
                return csv.copy(plain, packed);
            }
        }
    }

    private Optional<Sifted> siftParquet(Path file, Optional<OutputStream> out) throws IOException {
        var format = new ParquetFormat(
                output.format() instanceof Output.Parquet parquet ? parquet.compression() : Compression.SNAPPY);
        try (ParquetReader reader = ParquetReader.open(file)) {
            Optional<Function<Batch, BitSet>> finder = subject.among(reader.columns());
            if (finder.isEmpty()) {
                return Optional.empty();
            }
            List<Column> columns = reader.columns().stream()
                    .map(column -> new Column(column.name(), format.storedAs(column.type())))
                    .toList();
            BatchWriter writer = out.isEmpty() ? null : format.open(columns, "", out.get(), WRITER_BYTES);
            long erased = 0;
            long read = 0;
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                BitSet rows = finder.get().apply(batch);
                erased += rows.cardinality();
                read += batch.size();
                if (writer != null) {
                    writer.write(stored(columns, batch).without(rows));
                }
            }
            if (writer != null) {
                writer.finish();
            }
            return Optional.of(new Sifted(erased, read - erased, false));
        }
    }

    private static Batch stored(List<Column> columns, Batch batch) {
        return new Batch(
                IntStream.range(0, columns.size())
                        .mapToObj(i -> WiderValues.to(columns.get(i), batch.column(i)))
                        .toList(),
                batch.size());
    }

    /** The manifest moves first. After a crash the file then still has the rows, and erasing again finds them. */
    private void replace(StoredObject object, String oldHash, SpoolFile rest) {
        lock.orElseThrow().confirm();
        String key = object.key();
        list(new Manifest.File(key, rest.rows(), rest.bytes(), UNWRITTEN, rest.sha256()), oldHash);
        // An interrupted rebuild would miss a file that it has yet to convert.
        if (rest.rows() == 0
                && Manifest.read(store, folder.folder())
                        .filter(manifest -> manifest.objects().contains(key))
                        .isEmpty()) {
            store.delete(key);
        } else {
            list(
                    new Manifest.File(
                            key,
                            rest.rows(),
                            rest.bytes(),
                            rest.moveTo(store, key).etag(),
                            rest.sha256()),
                    rest.sha256());
        }
    }

    /** Only in place of the file that the manifest knows: one that someone has changed must go on showing as that. */
    private void list(Manifest.File now, String hashBefore) {
        Manifest.read(store, folder.folder()).ifPresent(manifest -> {
            for (Map.Entry<String, Manifest.Entry> window :
                    Map.copyOf(manifest.windows()).entrySet()) {
                var files = new ArrayList<>(window.getValue().files());
                files.replaceAll(file -> file.object().equals(now.object())
                                && (file.sha256().equals(hashBefore)
                                        || file.etag().equals(UNWRITTEN))
                        ? now
                        : file);
                if (!files.equals(window.getValue().files())) {
                    files.removeIf(file -> file.rows() == 0);
                    // With no fingerprint, the next run that comes to the window reads it.
                    manifest.windows()
                            .compute(
                                    window.getKey(),
                                    (name, old) -> files.isEmpty()
                                            ? null
                                            : new Manifest.Entry(
                                                    files.stream()
                                                            .mapToLong(Manifest.File::rows)
                                                            .sum(),
                                                    files,
                                                    null));
                    manifest.write(store, folder.folder());
                }
            }
        });
    }
}
