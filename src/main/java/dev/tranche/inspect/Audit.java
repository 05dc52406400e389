package dev.tranche.inspect;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.StoreConfig;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.Databases;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.external.ExternalTables;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.Names;
import dev.tranche.store.Store;
import dev.tranche.store.StoredObject;
import dev.tranche.store.Stores;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.camel.impl.DefaultCamelContext;
import org.jspecify.annotations.Nullable;

/** Holds the headers of CSV files, whoever wrote them, against the tables that read them. */
public final class Audit {
    /** Each file costs one round trip and next to no bytes. */
    private static final int READERS = 8;

    /** Manifests, markers and checksums, which Hive and its kin pass over too. */
    private static final Pattern HIDDEN = Pattern.compile("(^|/)[_.]");

    private final Session session;
    private final Store store;
    private final ExecutorService readers;

    private Audit(Session session, Store store, ExecutorService readers) {
        this.session = session;
        this.store = store;
        this.readers = readers;
    }

    /** In {@code folder}, {name} and {NAME} are what the {@code *} of {@code tables} matched, in lower and upper case. */
    public static AuditReport of(
            Databases databases,
            ConnectionConfig connection,
            TableName tables,
            StoreConfig storeConfig,
            String folder) {
        ExecutorService readers = Executors.newFixedThreadPool(READERS);
        try (Session session = databases.open(connection);
                Store store = Stores.open(storeConfig, new DefaultCamelContext(false))) {
            return new Audit(session, store, readers).all(tables, folder);
        } finally {
            readers.shutdownNow();
        }
    }

    private AuditReport all(TableName pattern, String folders) {
        Pattern wildcard = Names.wildcard(pattern.name().toLowerCase(Locale.ROOT));
        var results = new ArrayList<AuditReport.Table>();
        for (TableName table :
                session.call("list tables", () -> session.dialect().tables(session, pattern.schema(), null))) {
            Matcher match = wildcard.matcher(table.name().toLowerCase(Locale.ROOT));
            if (match.matches()) {
                String name = match.groupCount() == 0
                        ? match.group()
                        : IntStream.rangeClosed(1, match.groupCount())
                                .mapToObj(match::group)
                                .collect(joining("_"));
                results.add(one(
                        table,
                        folders.replace("{name}", name)
                                .replace("{NAME}", name.toUpperCase(Locale.ROOT))
                                .replaceAll("/+$", "")));
            }
        }
        results.sort(Comparator.comparing(AuditReport.Table::table));
        if (results.isEmpty()) {
            throw new ConfigException("No table on " + session.config() + " matches " + pattern + ".");
        }
        if (results.stream().allMatch(table -> table.files() == 0)) {
            throw new ConfigException(
                    "There are no CSV files for any of these tables, so nothing was audited. Check --folder: for "
                            + results.get(0).table() + " it is "
                            + results.get(0).folder() + ".");
        }
        boolean different =
                results.stream().anyMatch(table -> !table.differences().isEmpty());
        return new AuditReport(different ? AuditReport.DIFFERENT : AuditReport.OK, results);
    }

    private AuditReport.Table one(TableName table, String folder) {
        ExternalTables.Fields fields =
                ExternalTables.fields(session, table, DbColumn.names(new Catalog(session).columns(table)));
        var reads = new LinkedHashMap<String, CompletableFuture<Optional<Verdict>>>();
        for (StoredObject object : store.list(folder)) {
            if (!HIDDEN.matcher(object.key().substring(folder.length())).find()) {
                reads.put(
                        object.key(),
                        CompletableFuture.supplyAsync(() -> judge(FirstLine.of(store, object.key()), fields), readers));
            }
        }
        var filesByVerdict = new LinkedHashMap<Verdict, List<String>>();
        reads.forEach((key, read) -> read.join()
                .ifPresent(verdict -> filesByVerdict
                        .computeIfAbsent(verdict, unused -> new ArrayList<>())
                        .add(key)));
        List<AuditReport.Finding> findings = filesByVerdict.entrySet().stream()
                .flatMap(group -> group.getKey().finding(fields, group.getValue()).stream())
                .toList();
        int files = filesByVerdict.values().stream().mapToInt(List::size).sum();
        String status = files == 0 ? AuditReport.NO_FILES : findings.isEmpty() ? AuditReport.OK : AuditReport.DIFFERENT;
        return new AuditReport.Table(table.toString(), folder, status, files, findings);
    }

    /** A file's header, or why it has none. */
    private record Verdict(List<String> header, @Nullable String fault) {
        Optional<AuditReport.Finding> finding(ExternalTables.Fields fields, List<String> files) {
            if (fault != null) {
                return Optional.of(new AuditReport.Finding(files, List.of(fault), List.of()));
            }
            ColumnShift shift = fields.byName()
                    ? new ColumnShift(
                            fields.names().stream()
                                    .filter(name -> header.stream().noneMatch(name::equalsIgnoreCase))
                                    .map(name -> name + " is not in the files")
                                    .toList(),
                            List.of())
                    : ColumnShift.between(fields.names(), header);
            return shift.causes().isEmpty()
                    ? Optional.empty()
                    : Optional.of(new AuditReport.Finding(files, shift.causes(), shift.misread()));
        }
    }

    private static Optional<Verdict> judge(FirstLine first, ExternalTables.Fields fields) {
        if (first instanceof FirstLine.Text text) {
            List<String> header = text.names(fields.names());
            // Such a line is most likely a row, whose values do not belong in a report.
            return Optional.of(new Verdict(
                    header, header.isEmpty() ? "no header: the first line names none of the table's columns" : null));
        }
        return first instanceof FirstLine.Unreadable unreadable
                ? Optional.of(new Verdict(List.of(), unreadable.reason()))
                : Optional.empty();
    }
}
