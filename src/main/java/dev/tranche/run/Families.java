package dev.tranche.run;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.JobFiles;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.TableFamily;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.Databases;
import dev.tranche.database.Session;
import dev.tranche.ledger.Ledger;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import dev.tranche.rejects.ErrorColumn;
import dev.tranche.rejects.ErrorTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the tables of a project's families. */
public final class Families {
    private final JobFiles files;
    private final Databases databases;
    private final Ledger ledger;

    /** By file, the latest listing. */
    private final Map<String, Listing> listed = new ConcurrentHashMap<>();

    private record Listing(TableFamily family, Map<String, TableFamily.Member> byJob) {}

    Families(JobFiles files, Databases databases, Ledger ledger) {
        this.files = files;
        this.databases = databases;
        this.ledger = ledger;
    }

    /** Asks the source. */
    public List<TableFamily.Member> list(TableFamily family) {
        var found = new LinkedHashSet<TableName>();
        var absent = new ArrayList<TableName>();
        var views = new HashSet<TableName>();
        List<TableFamily.Member> matched;
        try (Session session = databases.open(family.connection())) {
            var catalog = new Catalog(session);
            var bySchema = new HashMap<Optional<String>, List<TableName>>();
            for (TableName pattern : family.patterns()) {
                List<TableName> matching = bySchema
                        .computeIfAbsent(
                                Optional.ofNullable(pattern.schema()), unused -> catalog.list(pattern.schema()))
                        .stream()
                        .filter(table -> TableFamily.matches(pattern, table))
                        .toList();
                found.addAll(matching);
                if (matching.isEmpty()) {
                    absent.add(pattern);
                }
            }
            if (family.loads()) {
                views.addAll(catalog.viewsBeside(found));
            }
            matched = family.named(List.copyOf(found), Set.of());
            found.removeAll(catalog.partitionsOf(found));
            found.removeIf(table -> family.loads() && isTranchesOwn(session, table));
        }
        Map<TableFamily.Member, Boolean> known = ledger.familyTables().known(family.file());
        List<TableFamily.Member> all = family.named(List.copyOf(found), known.keySet());
        List<TableFamily.Member> members = all.stream()
                .filter(member -> !family.excepts(member))
                .filter(member -> !views.contains(member.table()) || !loadsAView(family, member))
                .toList();
        refuseSlips(family, all, members, absent, known);
        refuseIdleExceptions(
                family, Stream.concat(all.stream(), matched.stream()).toList(), members, known.keySet());
        listed.put(
                family.file(),
                new Listing(
                        family, members.stream().collect(Collectors.toMap(TableFamily.Member::job, member -> member))));
        return members;
    }

    /** A copy of the source's schema has its views too. Those follow their tables, which a load through them would damage. */
    private boolean loadsAView(TableFamily family, TableFamily.Member member) {
        try {
            LoadConfig load = files.job(family, member).load();
            if (load == null || !load.key().isEmpty()) {
                return false;
            }
            try (Session session = databases.open(load.connection())) {
                var catalog = new Catalog(session);
                return catalog.find(load.table()).filter(catalog::isView).isPresent();
            }
        } catch (TrancheException itsRunWillSay) {
            return false;
        }
    }

    /** A misspelt or renamed one would let its table out. One whose table has only gone stops nothing. */
    private static void refuseIdleExceptions(
            TableFamily family,
            List<TableFamily.Member> all,
            List<TableFamily.Member> members,
            Set<TableFamily.Member> known) {
        for (String entry : family.except()) {
            if (entry.matches("[^*?]*") && all.stream().noneMatch(member -> member.isMeantBy(entry))) {
                String guess = Suggestions.didYouMean(
                        entry,
                        members.stream().map(member -> member.table().name()).toList());
                if (!guess.isEmpty() || !known.containsAll(members)) {
                    throw new ConfigException("config/jobs/" + family.file() + ": source.except: `" + entry
                            + "` matches no table." + guess + " Correct or remove it. With a `*` it need not match.");
                }
            }
        }
    }

    /** Loaded under their own names, these would overwrite the receipts and the error tables beside the targets. */
    private static boolean isTranchesOwn(Session session, TableName table) {
        String name = table.name().toUpperCase(Locale.ROOT);
        return name.equals("TRANCHE_LOADS")
                || (name.endsWith("_ERR") && new ErrorTable(session, table).has(ErrorColumn.STATUS.columnName()));
    }

    /**
     * A misspelt override would let out the column that it was meant to hold back. So would one whose table has been
     * renamed, which shows as one table going while another comes. A table that has only gone stops nothing.
     */
    private void refuseSlips(
            TableFamily family,
            List<TableFamily.Member> all,
            List<TableFamily.Member> members,
            List<TableName> absent,
            Map<TableFamily.Member, Boolean> known) {
        List<String> idle = family.overridden().stream()
                .filter(key -> all.stream().noneMatch(member -> member.isMeantBy(key)))
                .toList();
        if (idle.isEmpty() && absent.isEmpty() && !members.isEmpty()) {
            return;
        }
        String where = "config/jobs/" + family.file() + ": ";
        for (TableName pattern : members.isEmpty() ? family.patterns() : absent) {
            if (members.isEmpty()
                    || known.keySet().stream().noneMatch(gone -> TableFamily.matches(pattern, gone.table()))) {
                throw new ConfigException(
                        where + "source.tables: " + pattern + " matches no table on " + family.connection()
                                + (absent.contains(pattern)
                                        ? ". If it exists, grant this user SELECT on it."
                                        : " that is not under `except`."));
            }
        }
        boolean hasNewTables = !known.keySet().containsAll(members);
        for (String key : idle) {
            if (known.entrySet().stream()
                    .noneMatch(gone -> gone.getKey().isMeantBy(key) && !(gone.getValue() && hasNewTables))) {
                throw new ConfigException(where + "overrides: `" + key + "` matches no table."
                        + Suggestions.didYouMean(
                                key,
                                members.stream()
                                        .map(member -> member.table().name())
                                        .toList())
                        + " Correct or remove it.");
            }
        }
    }

    /** The table of a job. If the source is down or has lost it, that is the one of the last run, whose rejects may be wanted. */
    TableFamily.Member find(TableFamily family, String job) {
        Listing last = listed.get(family.file());
        if (last != null && last.family().equals(family) && last.byJob().containsKey(job)) {
            return requireNonNull(last.byJob().get(job));
        }
        Optional<TableFamily.Member> remembered = remembered(family, true).stream()
                .filter(member -> member.job().equals(job))
                .findFirst();
        List<TableFamily.Member> members;
        try {
            members = list(family);
        } catch (OperationFailedException down) {
            return remembered.orElseThrow(() -> down);
        }
        return members.stream()
                .filter(member -> member.job().equals(job))
                .findFirst()
                .or(() -> remembered)
                .orElseThrow(() -> new ConfigException("config/jobs/" + family.file() + ": source.tables: job " + job
                        + " is not among these tables."
                        + Suggestions.didYouMean(
                                job,
                                members.stream().map(TableFamily.Member::job).toList())));
    }

    /** As the family's last whole run knew them. */
    public List<TableFamily.Member> remembered(TableFamily family, boolean evenIfGone) {
        return ledger.familyTables().known(family.file()).entrySet().stream()
                .filter(known -> evenIfGone || known.getValue())
                .map(Map.Entry::getKey)
                .filter(member -> !family.excepts(member)
                        && family.patterns().stream().anyMatch(pattern -> TableFamily.matches(pattern, member.table())))
                .sorted(Comparator.comparing(TableFamily.Member::job))
                .toList();
    }

    /** For a run of these jobs. Unless that is one table among several, it says what has come and gone since the last such run. */
    public List<String> noteChanges(String file, Collection<String> jobs) {
        Listing now = listed.get(file);
        if (now == null || jobs.size() < Math.min(2, now.byJob().size())) {
            return List.of();
        }
        Map<TableFamily.Member, Boolean> before = ledger.familyTables().known(file);
        var changes = new LinkedHashMap<TableFamily.Member, Boolean>();
        before.forEach((member, present) -> {
            if (present && !member.equals(now.byJob().get(member.job()))) {
                changes.put(member, false);
            }
        });
        now.byJob().values().stream()
                .filter(member -> !before.getOrDefault(member, false))
                .forEach(member -> changes.put(member, true));
        if (!changes.isEmpty()) {
            ledger.familyTables().record(file, changes);
        }
        return before.isEmpty()
                ? List.of()
                : changes.entrySet().stream()
                        .map(change -> "The table " + change.getKey().table()
                                + (change.getValue()
                                        ? " is new in family " + file + ", as job "
                                                + change.getKey().job() + "."
                                        : " has left family " + file + ". What its job delivered stays as it is."))
                        .sorted()
                        .toList();
    }
}
