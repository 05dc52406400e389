package dev.tranche.inspect;

import dev.tranche.config.TableFamily;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableDesign;
import dev.tranche.problem.ConfigException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The text of a commented job file for all the tables that match a pattern. */
public final class FamilyDraft {
    private static final Pattern SECRET = Pattern.compile("(?i)(.*_)?(pass(word|wd)?|secret|token|ssn)(_.*)?");

    /** Where the rows go. */
    public sealed interface Destination {}

    public record Files(String store, String format) implements Destination {}

    public record Tables(Session session, TableName pattern) implements Destination {}

    private final Session source;
    private final Destination destination;
    private final List<String> tables = new ArrayList<>();
    private final List<String> except = new ArrayList<>();
    private final List<String> overrides = new ArrayList<>();

    private FamilyDraft(Session source, Destination destination) {
        this.source = source;
        this.destination = destination;
    }

    public static String of(
            Session source, TableName pattern, List<TableFamily.Member> members, Destination destination, String job) {
        var draft = new FamilyDraft(source, destination);
        members.forEach(draft::add);
        return JobDraft.filled(
                "init/family.yaml",
                Map.of(
                        "job", job,
                        "tables", String.join("\n", draft.tables),
                        "connection", JobDraft.scalar(source.config().name()),
                        "pattern", JobDraft.scalar(pattern),
                        "except",
                                draft.except.isEmpty()
                                        ? "  # except: [tmp_*]"
                                        : "  except:\n" + String.join("\n", draft.except),
                        "destination", draft.destination(job),
                        "overrides",
                                draft.overrides.isEmpty()
                                        ? "  # a_table: {ignore: [a_column]}"
                                        : String.join("\n", draft.overrides)));
    }

    private String destination(String job) {
        if (destination instanceof Files files) {
            return JobDraft.filled(
                    "init/family-export.yaml",
                    Map.of(
                            "store",
                            JobDraft.scalar(files.store()),
                            "folder",
                            JobDraft.scalar(job + "/{name}"),
                            "format",
                            files.format()));
        }
        var target = (Tables) destination;
        return JobDraft.filled(
                "init/family-load.yaml",
                Map.of(
                        "connection",
                        JobDraft.scalar(target.session().config().name()),
                        "table",
                        JobDraft.scalar(target.pattern())));
    }

    private void add(TableFamily.Member member) {
        TableName table = member.table();
        String key = JobDraft.scalar(member.name());
        var probe = source.dialect().withoutRows(Sql.of("SELECT * FROM " + source.quote(table)), List.of());
        try {
            source.run("read it", () -> source.execute(probe));
        } catch (ConfigException unreadable) {
            except.add("    - " + key + "  "
                    + JobDraft.comment(unreadable.getMessage().replaceFirst(" A load also needs.*", "")));
            return;
        }
        List<DbColumn> columns = new Catalog(source).columns(table);
        List<String> primaryKey = source.call(
                "read the primary key of " + table, () -> source.dialect().primaryKey(source, table));
        tables.add(JobDraft.comment("  " + member.name() + ": " + columns.size() + " columns, "
                + (primaryKey.isEmpty() ? "no key" : "key " + String.join(", ", primaryKey))));

        var needed = new ArrayList<String>();
        if (!source.call("look at " + table, () -> source.dialect().snapshots().canHold(source, table))) {
            needed.add(
                    "source: {snapshot: none}  # it keeps no row versions, so it is read as it is when its turn comes");
        }
        List<String> inexact = columns.stream()
                .filter(column -> !hasCounterpart(column))
                .map(DbColumn::name)
                .toList();
        if (!inexact.isEmpty()) {
            needed.add(inexact.stream()
                    .map(name -> JobDraft.scalar(name) + ": {type: text}")
                    .collect(Collectors.joining(
                            ", ", "columns: {", "}  # no other type of the target keeps every digit")));
        }
        var offered = new ArrayList<String>();
        JobDraft.indexedDate(source, table, DbColumn.plain(columns))
                .ifPresent(date -> offered.add("window: {column: " + JobDraft.scalar(date)
                        + ", every: month, from: today - 45 days, recheck: 7d}"));
        List<String> secret = DbColumn.names(columns).stream()
                .filter(SECRET.asMatchPredicate())
                .map(JobDraft::scalar)
                .toList();
        if (!secret.isEmpty()) {
            offered.add("ignore: [" + String.join(", ", secret) + "]");
        }
        if (!needed.isEmpty()) {
            overrides.add("  " + key + ":");
            needed.forEach(line -> overrides.add("    " + line));
            offered.forEach(line -> overrides.add("    " + JobDraft.comment(line)));
        } else if (!offered.isEmpty()) {
            overrides.add("  " + JobDraft.comment(key + ": {" + String.join(", ", offered) + "}"));
        }
    }

    private boolean hasCounterpart(DbColumn column) {
        return !(destination instanceof Tables target)
                || target.session()
                        .dialect()
                        .design()
                        .counterpart(
                                target.session(),
                                new TableDesign.Wanted(column.type(), TableDesign.Special.of(column), 0))
                        .isPresent();
    }
}
