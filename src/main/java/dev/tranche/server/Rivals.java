package dev.tranche.server;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.load.FileReach;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.run.Workspace;
import dev.tranche.source.LocalFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the waiting files that would replace each other's rows, for jobs that do not say what several files are. */
final class Rivals {
    /** The files to run or to refuse together. */
    record Batch(List<Path> files, Optional<String> refusal) {}

    private final Workspace workspace;

    /** By job, so that each waiting file is read once. */
    private final Map<String, Map<Path, FileReach>> known = new ConcurrentHashMap<>();

    Rivals(Workspace workspace) {
        this.workspace = workspace;
    }

    /** The first of the files alone, or else it and its rivals, to be refused. This reads the files, and may ask the target. */
    Batch next(Job job, List<Path> waiting) {
        Map<Path, FileReach> reaches = known.computeIfAbsent(job.name(), unused -> new HashMap<>());
        reaches.keySet().retainAll(new HashSet<>(waiting));
        try {
            waiting.forEach(file -> reaches.computeIfAbsent(
                    file,
                    path -> FileReach.of(
                            workspace, job, LocalFiles.given(workspace.project().inbox(job.name()), path))));
        } catch (ConfigException e) {
            return refused(waiting, "may replace each other's rows. " + e.getMessage());
        }
        var rivals = new ArrayList<>(List.of(waiting.get(0)));
        var others = new LinkedHashSet<>(waiting.subList(1, waiting.size()));
        var contested = new TreeSet<String>();
        for (int next = 0; next < rivals.size(); next++) {
            FileReach reach = requireNonNull(reaches.get(rivals.get(next)));
            for (Path other : List.copyOf(others)) {
                FileReach its = requireNonNull(reaches.get(other));
                if (reach.clashesWith(its)) {
                    others.remove(other);
                    rivals.add(other);
                    reach.units().stream().filter(its.units()::contains).forEach(contested::add);
                }
            }
        }
        return rivals.size() == 1
                ? new Batch(rivals, Optional.empty())
                : refused(
                        rivals,
                        "would replace each other's rows"
                                + (job.window() == null ? "" : " in " + Suggestions.some(contested)) + ".");
    }

    private static Batch refused(List<Path> files, String why) {
        return new Batch(
                files,
                Optional.of(
                        Suggestions.some(files.stream().map(DropFolder::name).toList()) + " came together, and " + why
                                + " Nothing of them is loaded. Set `source.several` to `parts` if they add up, or to `versions` if the last one stands."));
    }
}
