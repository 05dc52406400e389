package dev.tranche.upkeep;

import dev.tranche.config.TableFamily;
import dev.tranche.row.Names;
import dev.tranche.run.Workspace;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Predicate;

/** The jobs that may have data here. A table that has left its family, or whose source is down, still has. */
public final class KeptJobs {
    private KeptJobs() {}

    public static List<String> named(Workspace workspace, List<String> patterns) {
        var jobs = new LinkedHashSet<>(workspace.jobsNamed(patterns));
        List<Predicate<String>> wanted = patterns.stream()
                .map(pattern -> Names.wildcard(pattern).asMatchPredicate())
                .toList();
        for (String file : workspace.project().jobFiles().all().keySet()) {
            List<String> known = !workspace.isFamily(file)
                    ? List.of()
                    : workspace
                            .families()
                            .remembered(
                                    workspace.project().jobFiles().family(file).orElseThrow(), true)
                            .stream()
                            .map(TableFamily.Member::job)
                            .filter(job -> wanted.stream().anyMatch(pattern -> pattern.test(file) || pattern.test(job)))
                            .toList();
            if (!known.isEmpty()) {
                // A family whose tables could not be listed stands there under its own name.
                jobs.remove(file);
                jobs.addAll(known);
            }
        }
        return List.copyOf(jobs);
    }
}
