package dev.tranche.format;

import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import dev.tranche.row.Names;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The rows of a zip's entries, in the order of their names. They are one delivery, and must have the same columns. */
final class ZipReader implements FileRows {
    private static final Pattern HIDDEN =
            Pattern.compile("(?is)(.*/)?(__MACOSX/.*|\\.[^./][^/]*|~\\$[^/]*|Thumbs\\.db|_SUCCESS)");
    private static final Pattern PAPERWORK =
            Pattern.compile("(?is)(.*/)?(read[-_ ]?me|licen[cs]e)(\\.txt)?|.*\\.(md5|sha\\d*|sig|asc|pdf|md|docx?)");

    /** {@code file} is named by the spool, never by the archive. */
    private record Entry(String name, Path file) {}

    private record Unpacked(List<Entry> entries) {}

    private final ReadRequest request;
    private final List<Entry> entries;
    private final List<Column> columns;
    private final Map<Map.Entry<String, ColumnType>, Conversion> respellings = new HashMap<>();
    private int place;
    private FileRows current;
    private List<Integer> order;
    private long earlierEmptyRows;

    ZipReader(ReadRequest request) {
        this.request = request;
        entries = request.scratch()
                .once(request.file(), Unpacked.class, () -> unpack(request))
                .entries();
        current = open();
        columns = current.columns();
        order = orderOf(current.columns());
    }

    private static Unpacked unpack(ReadRequest request) {
        var unpacked = new ArrayList<Entry>();
        try (var archive = new Archive(request)) {
            for (ZipEntry entry : chosen(request, archive)) {
                Path file = request.scratch().newFile();
                try (InputStream in = archive.open(entry);
                        OutputStream out = Files.newOutputStream(file)) {
                    in.transferTo(out);
                } catch (ZipException | EOFException e) {
                    throw archive.damaged(e);
                } catch (IOException e) {
                    throw OperationFailedException.cannot("unpack " + request.file(), e);
                }
                unpacked.add(new Entry(entry.getName().replaceAll("\\p{Cc}", "?"), file));
            }
        }
        return new Unpacked(unpacked);
    }

    private static List<? extends ZipEntry> chosen(ReadRequest request, Archive archive) {
        String wanted = request.options().entries();
        List<? extends ZipEntry> chosen = archive.entries().stream()
                .filter(entry -> !HIDDEN.matcher(entry.getName()).matches())
                .filter(entry -> wanted == null
                        ? !PAPERWORK.matcher(entry.getName()).matches()
                        : matches(wanted, entry.getName()))
                .sorted(Comparator.comparing(ZipEntry::getName))
                .toList();
        List<String> all = archive.entries().stream().map(ZipEntry::getName).toList();
        if (chosen.isEmpty()) {
            throw request.refusal("it is a zip with no entry to read"
                    + (all.isEmpty()
                            ? "."
                            : ". It has " + Suggestions.some(all) + "; source.entries chooses among them."));
        }
        if (chosen.stream().map(ZipEntry::getName).distinct().count() < chosen.size()) {
            throw request.refusal("it has two entries of one name. Pack it again.");
        }
        return chosen;
    }

    private static boolean matches(String pattern, String name) {
        String compared = pattern.contains("/") ? name : name.substring(name.lastIndexOf('/') + 1);
        return Names.wildcard(pattern.toLowerCase(Locale.ROOT))
                .matcher(compared.toLowerCase(Locale.ROOT))
                .matches();
    }

    private FileRows open() {
        ReadRequest ofEntry = request.forEntry(entries.get(place).file());
        try {
            return naming(() -> {
                if (InputFiles.isZip(ofEntry.file()) && !Archive.isWorkbook(ofEntry)) {
                    throw ofEntry.refusal("it is a zip within a zip. Unpack the outer one first.");
                }
                return InputFiles.open(ofEntry);
            });
        } catch (DataRefusedException e) {
            throw entries.size() == 1
                    ? e
                    : new DataRefusedException(
                            e.getMessage() + " If this entry is no data, choose the others with source.entries.", e);
        }
    }

    /** Messages name the entry, and not the file that it was unpacked to. */
    private <T extends @Nullable Object> T naming(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (DataRefusedException e) {
            throw new DataRefusedException(
                    e.getMessage().replace(entries.get(place).file().toString(), request.file() + "!/" + entry()), e);
        }
    }

    /** Where each of the first entry's columns is among these. */
    private List<Integer> orderOf(List<Column> own) {
        var found = new ArrayList<Integer>();
        for (Column column : columns) {
            Names.matching(column.name(), own, Column::name).stream()
                    .filter(namesake -> namesake.type().equals(column.type()))
                    .limit(1)
                    .forEach(namesake -> found.add(own.indexOf(namesake)));
        }
        if (found.size() < columns.size() || own.size() > columns.size()) {
            throw request.refusal("its entry " + entry() + " has other columns or types than "
                    + entries.get(0).name() + ". Choose the entries of one table with source.entries.");
        }
        return found;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Batch next() {
        while (true) {
            Batch batch = this.<@Nullable Batch>naming(current::next);
            if (batch != null) {
                return new Batch(order.stream().map(batch::column).toList(), batch.size());
            }
            if (place + 1 == entries.size()) {
                return null;
            }
            earlierEmptyRows += current.emptyRows();
            current.close();
            place++;
            respellings.clear();
            current = open();
            order = orderOf(current.columns());
        }
    }

    @Override
    public String entry() {
        return entries.get(place).name();
    }

    @Override
    public long lineOf(int row) {
        return current.lineOf(row);
    }

    @Override
    public List<BadLine> badLines() {
        return current.badLines();
    }

    /** Each entry has customs of its own. */
    @Override
    public Conversion respelling(String column, ColumnType target) {
        int position = Column.names(columns).indexOf(column);
        return (values, misfits) -> naming(() -> respellings
                .computeIfAbsent(
                        Map.entry(column, target),
                        unused -> current.respelling(
                                current.columns().get(order.get(position)).name(), target))
                .apply(values, misfits));
    }

    @Override
    public long emptyRows() {
        return earlierEmptyRows + current.emptyRows();
    }

    @Override
    public void close() {
        current.close();
    }
}
