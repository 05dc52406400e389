package dev.tranche.publish;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tranche.config.Json;
import dev.tranche.plan.Coverage;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.store.Store;
import dev.tranche.store.StoreKeys;
import dev.tranche.store.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job has published in one folder.
 * @param source null for a job that exports files, and in version 1
 * @param pending windows whose objects may not be what {@code windows} says; the next run does them again
 * @param retiring objects of an earlier layout or owner, which leave the folder as their windows are replaced
 * @param converting the frozen windows that a rebuild has yet to write from their retired files
 * @param table null for a folder of files
 */
public record Manifest(
        int version,
        String job,
        Layout layout,
        @Nullable Provenance source,
        Coverage coverage,
        NavigableMap<String, Entry> windows,
        NavigableSet<String> pending,
        NavigableSet<String> retiring,
        List<FrozenFiles> converting,
        @Nullable Table table) {
    /** Version 3 adds only what a table needs, so a folder's stays one that earlier releases read. */
    public static final int FOLDER_VERSION = 2;

    public static final int VERSION = 3;

    /**
     * The state of an Iceberg table that the manifest is true of.
     *
     * @param commit the table's property {@code tranche.commit}
     * @param sequence the sequence number of its snapshot then; zero if it had none
     */
    public record Table(String commit, long sequence, Map<String, Integer> fieldIds) {
        public Table {
            requireNonNull(commit);
            fieldIds = Collections.unmodifiableMap(new TreeMap<>(Map.copyOf(fieldIds)));
        }
    }

    /** By window, the keys of the files that hold its rows in an earlier layout. */
    public record FrozenFiles(Layout layout, NavigableMap<String, List<String>> objects) {}

    /**
     * One window.
     *
     * @param files none in a table, whose own metadata lists them
     * @param fingerprint is there where the source can tell, without being read, that the window is unchanged
     * @param sha256 in a table: a hash of the window's rows as they were written, wherever they lie now
     */
    public record Entry(
            long rows,
            List<File> files,
            @Nullable String fingerprint,
            @Nullable String sha256) {
        public Entry(long rows, List<File> files, @Nullable String fingerprint) {
            this(rows, files, fingerprint, null);
        }

        /** Whether it lists copies, which stand in for the window's parts while those are replaced. */
        boolean listsStandIns() {
            return files.stream().anyMatch(file -> file.object().startsWith(StoreKeys.OWN_FOLDER + "/"));
        }
    }

    /** {@code object} is the key below the store's root. */
    public record File(String object, long rows, long bytes, String etag, String sha256) {
        StoredObject asStored() {
            return new StoredObject(object, bytes, etag);
        }
    }

    static String keyFor(String folder) {
        return "_tranche/" + folder + "/manifest.json";
    }

    public static Optional<Manifest> read(Store store, String folder) {
        return readAt(store, keyFor(folder));
    }

    public static Optional<Manifest> readAt(Store store, String key) {
        Optional<InputStream> content = store.open(key);
        if (content.isEmpty()) {
            return Optional.empty();
        }
        try (InputStream in = content.get()) {
            return Optional.of(parse(in.readAllBytes(), key));
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + key, e);
        }
    }

    static Manifest parse(byte[] json, String key) {
        try {
            JsonNode tree = Json.MAPPER.readTree(json);
            if (tree.path("version").asInt() > VERSION) {
                throw new ConfigException(key + " has format version " + tree.path("version")
                        + ", which a newer Tranche wrote. Upgrade this one.");
            }
            if (tree.path("version").asInt() == 1 && tree instanceof ObjectNode first) {
                first.set("coverage", Json.MAPPER.valueToTree(coverageOfVersion1(first)));
            }
            Manifest manifest = Json.MAPPER
                    .reader()
                    .with(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                    .treeToValue(tree, Manifest.class);
            manifest.validate();
            return manifest;
        } catch (IOException | DateTimeException | IllegalArgumentException | NullPointerException e) {
            throw new DataRefusedException(
                    key + " is damaged. Restore it; or delete it and run with --adopt, which"
                            + " retires the folder's files and writes them again.",
                    e);
        }
    }

    /** It recorded no reads. Its runs had got at least as far as its last window. */
    private static Coverage coverageOfVersion1(JsonNode manifest) {
        return Periods.ofWindows(manifest.path("windows").properties().stream()
                        .map(window -> Window.named(window.getKey()))
                        .toList())
                .span()
                .map(span -> Coverage.unknownUpTo(span.end()))
                .orElse(Coverage.NONE);
    }

    /** Touches every part, since JSON may have left any of them null. */
    private void validate() {
        Stream.of(job, coverage, layout.format(), layout.options()).forEach(Objects::requireNonNull);
        layout.columns()
                .forEach(column -> Stream.of(column.name(), column.type()).forEach(Objects::requireNonNull));
        if (layout.window() != null) {
            requireNonNull(ZoneId.of(layout.window().zone()));
        }
        Stream.concat(windows.keySet().stream(), pending.stream()).forEach(Window::named);
        retiring.forEach(Objects::requireNonNull);
        converting.forEach(frozenFiles -> {
            requireNonNull(frozenFiles.layout().columns());
            frozenFiles.objects().keySet().forEach(Window::named);
        });
        windows.values().stream()
                .flatMap(entry -> entry.files().stream())
                .flatMap(file -> Stream.of(file.object(), file.etag(), file.sha256()))
                .forEach(Objects::requireNonNull);
    }

    public void write(Store store, String folder) {
        writeAt(store, keyFor(folder));
    }

    public void writeAt(Store store, String key) {
        try {
            store.put(key, Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(this));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One whose collections can be changed without changing this one's. */
    public Manifest copy() {
        return new Manifest(
                version,
                job,
                layout,
                source,
                coverage,
                new TreeMap<>(windows),
                new TreeSet<>(pending),
                new TreeSet<>(retiring),
                converting.stream()
                        .map(files -> new FrozenFiles(files.layout(), new TreeMap<>(files.objects())))
                        .collect(Collectors.toCollection(ArrayList::new)),
                table);
    }

    /** It shares this one's collections. */
    public Manifest with(Coverage other) {
        return new Manifest(version, job, layout, source, other, windows, pending, retiring, converting, table);
    }

    /** It shares this one's collections. */
    public Manifest with(Table other) {
        return new Manifest(version, job, layout, source, coverage, windows, pending, retiring, converting, other);
    }

    /** The keys of every object that it needs. */
    public Set<String> objects() {
        return Stream.concat(
                        windows.values().stream()
                                .flatMap(entry -> entry.files().stream())
                                .map(File::object),
                        converting.stream()
                                .flatMap(files -> files.objects().values().stream())
                                .flatMap(List::stream))
                .collect(Collectors.toSet());
    }

    @JsonIgnore
    public boolean isEmpty() {
        return windows.isEmpty() && pending.isEmpty() && retiring.isEmpty();
    }
}
