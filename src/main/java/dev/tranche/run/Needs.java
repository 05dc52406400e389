package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.config.JobFiles;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Names;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Which of some jobs need which, also by way of jobs that are not among them. */
public final class Needs {
    private final Map<String, String> fileByJob = new LinkedHashMap<>();
    private final Precedence<String> order;
    private final Set<String> allFiles;

    /** {@code written} has each job's {@code needs}. */
    public Needs(JobFiles files, Map<String, List<String>> written) {
        boolean any = written.values().stream().anyMatch(needs -> !needs.isEmpty());
        allFiles = any ? files.all().keySet() : Set.of();
        written.keySet()
                .forEach(job -> fileByJob.put(
                        job,
                        allFiles.stream()
                                .filter(file -> job.equals(file) || job.startsWith(file + "."))
                                .max(Comparator.comparingInt(String::length))
                                .orElse(job)));
        Set<String> represented = Set.copyOf(fileByJob.values());
        allFiles.stream().filter(file -> !represented.contains(file)).forEach(file -> fileByJob.put(file, file));
        order = new Precedence<>(fileByJob.keySet());
        var seen = new HashSet<>(written.keySet());
        for (var waiting = new ArrayDeque<>(written.keySet()); !waiting.isEmpty(); ) {
            String job = waiting.remove();
            for (String need : written.containsKey(job)
                    ? written.get(job)
                    : files.outline(job).timing().needs()) {
                if (need.equals(job)) {
                    order.directlyBefore(job).add(job);
                }
                for (String needed : meantBy(need, job)) {
                    order.require(needed, job);
                    if (seen.add(needed)) {
                        waiting.add(needed);
                    }
                }
            }
        }
    }

    /** A family stands for its jobs where those are not known. A pattern that a whole family has does not mean the family itself. */
    private List<String> meantBy(String need, String needy) {
        Predicate<String> matches = Names.wildcard(need).asMatchPredicate();
        boolean isPattern = need.contains("*") || need.contains("?");
        return fileByJob.entrySet().stream()
                .filter(job -> matches.test(job.getKey())
                        || matches.test(job.getValue())
                        || (job.getKey().equals(job.getValue())
                                && need.startsWith(job.getKey() + ".")
                                && !allFiles.contains(need)))
                .filter(job -> !(isPattern && job.getValue().equals(fileByJob.get(needy)) && matches.test(needy)))
                .map(Map.Entry::getKey)
                .toList();
    }

    public boolean isKnown(String need, String needy) {
        return !meantBy(need, needy).isEmpty();
    }

    public Set<String> directlyOf(String job) {
        return order.directlyBefore(job);
    }

    public Set<String> of(String job) {
        return order.allBefore(job);
    }

    public Optional<ConfigException> cycleThrough(String job) {
        return Optional.of(order.cycleThrough(job))
                .filter(cycle -> !cycle.isEmpty())
                .map(cycle -> new ConfigException("`needs` goes round in a cycle, so none of these jobs could start: "
                        + Suggestions.some(cycle) + "."));
    }

    /** A misspelt name would let a job run on stale data. */
    public static void refuseUnknown(Workspace workspace, Job job) {
        JobFiles files = workspace.project().jobFiles();
        for (String need : job.timing().needs()) {
            try {
                if (!need.contains("*") && !need.contains("?")) {
                    if (!files.fileOf(need).equals(need)) {
                        workspace.job(need);
                    }
                } else if (files.all().keySet().stream()
                        .noneMatch(file -> Names.wildcard(need).matcher(file).matches()
                                || ((need.startsWith(file + ".") || need.startsWith("*."))
                                        && workspace.isFamily(file)))) {
                    throw new ConfigException("`" + need + "` matches no job.");
                }
            } catch (ConfigException unknown) {
                throw unknown.reworded("needs: " + unknown.getMessage());
            }
        }
    }
}
