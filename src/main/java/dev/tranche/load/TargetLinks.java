package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.TableName;
import dev.tranche.database.Catalog;
import dev.tranche.database.Databases;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.Session;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Names;
import dev.tranche.run.Precedence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The foreign keys between the targets of a family's loads. */
public final class TargetLinks {
    private record Link(String parent, String child, ForeignKey key) {}

    /**
     * Loads that must be one transaction, since each refers to another or is referred to.
     *
     * @param order parents before their children
     * @param parents of each job, by every key
     * @param deferred the keys that close a cycle, each with the job of its child
     */
    public record Group(
            Precedence<String> order, Precedence<String> parents, Map<ForeignKey, String> deferred, List<String> keys) {
        /** The cycle that the job lies on, if no order can load that. */
        public Optional<ConfigException> obstacleTo(String job) {
            return Optional.of(order.cycleThrough(job))
                    .filter(cycle -> !cycle.isEmpty())
                    .map(cycle -> new ConfigException("The targets of " + Suggestions.some(cycle)
                            + " refer to each other in a cycle, by keys that cannot be deferred: "
                            + Suggestions.some(keys)
                            + ". Make one DEFERRABLE where the database can, or else drop it in the target."));
        }
    }

    private TargetLinks() {}

    /** Jobs whose targets are missing, or are linked to no other, are in no group. */
    public static List<Group> among(Databases databases, List<Job> jobs) {
        var links = new ArrayList<Link>();
        jobs.stream()
                .filter(job -> job.load() != null)
                .collect(Collectors.groupingBy(job -> requireNonNull(job.load()).connection()))
                .forEach((connection, loads) -> {
                    if (loads.size() > 1) {
                        try (Session session = databases.open(connection)) {
                            links.addAll(read(session, loads));
                        }
                    }
                });
        var linked = new Precedence<>(jobs.stream().map(Job::name).toList());
        links.forEach(link -> {
            linked.require(link.parent(), link.child());
            linked.require(link.child(), link.parent());
        });
        var groups = new ArrayList<Group>();
        var placed = new HashSet<String>();
        for (Job job : jobs) {
            if (!placed.contains(job.name())
                    && !linked.directlyBefore(job.name()).isEmpty()) {
                Set<String> members = new TreeSet<>(linked.allBefore(job.name()));
                placed.addAll(members);
                groups.add(group(
                        members,
                        links.stream()
                                .filter(link -> members.contains(link.child()))
                                .toList()));
            }
        }
        return groups;
    }

    private static List<Link> read(Session session, List<Job> loads) {
        var catalog = new Catalog(session);
        var bySchema = new HashMap<Optional<String>, List<TableName>>();
        var jobByTable = new LinkedHashMap<TableName, String>();
        for (Job job : loads) {
            TableName wanted = requireNonNull(job.load()).table();
            Names.matching(
                            wanted.name(),
                            bySchema.computeIfAbsent(
                                    Optional.ofNullable(wanted.schema()), unused -> catalog.list(wanted.schema())),
                            TableName::name)
                    .forEach(table -> jobByTable.putIfAbsent(table, job.name()));
        }
        for (Map.Entry<TableName, TableName> heir : session.call(
                "look for inherited tables", () -> session.dialect().design().heirs(session))) {
            if (jobByTable.containsKey(heir.getKey()) && jobByTable.containsKey(heir.getValue())) {
                throw new ConfigException(
                        "The target " + heir.getKey() + " inherits from " + heir.getValue()
                                + ", so its rows are those of two jobs. List one under `except`, or end that with ALTER TABLE ... NO INHERIT in the target.");
            }
        }
        return session
                .call(
                        "read the targets' foreign keys",
                        () -> session.dialect().keysTo(session, List.copyOf(jobByTable.keySet())))
                .stream()
                .filter(key -> !key.isToItself() && jobByTable.containsKey(key.child()))
                .map(key -> new Link(
                        requireNonNull(jobByTable.get(key.parent())), requireNonNull(jobByTable.get(key.child())), key))
                .toList();
    }

    private static Group group(Set<String> members, List<Link> links) {
        var parents = new Precedence<>(members);
        links.forEach(link -> parents.require(link.parent(), link.child()));
        var order = new Precedence<>(members);
        var deferred = new LinkedHashMap<ForeignKey, String>();
        var inCycles = new ArrayList<String>();
        for (Link link : links) {
            boolean closesCycle = parents.allBefore(link.parent()).contains(link.child());
            if (closesCycle && link.key().deferrable()) {
                deferred.put(link.key(), link.child());
            } else {
                order.require(link.parent(), link.child());
                if (closesCycle) {
                    inCycles.add(link.key().name());
                }
            }
        }
        return new Group(order, parents, deferred, inCycles);
    }
}
