package dev.tranche.load;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Job;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.Source;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.quality.RowChecker;
import dev.tranche.row.Window;
import dev.tranche.run.Delivery;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import dev.tranche.source.InputFile;
import dev.tranche.source.Slice;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a file would replace if it were loaded alone.
 *
 * @param units names of windows, or the file's own, or {@code all}
 */
public record FileReach(String sha256, Set<String> units) {
    /** For a job that deletes. A file that cannot be read reaches nothing, and its own run will say why. */
    public static FileReach of(Workspace workspace, Job job, Delivery delivery) {
        InputFile file = InputFile.hash(delivery, List.of());
        if (job.window() == null) {
            boolean byName = requireNonNull(job.load()).mode() == LoadConfig.Mode.REPLACE_FILE;
            return new FileReach(file.sha256(), Set.of(byName ? file.name() : new Window.All().name()));
        }
        try {
            return new FileReach(
                    file.sha256(),
                    JobContext.inspect(workspace, RunRequest.of(job.name()), job, context -> windows(context, file)));
        } catch (DataRefusedException unreadable) {
            return new FileReach(file.sha256(), Set.of());
        }
    }

    /** Those of the rows that convert and keep the rules. */
    private static Set<String> windows(JobContext context, InputFile file) {
        try (var connections = new RunConnections(context, 0)) {
            LoadPlan.Destination destination = LoadPlan.Destination.find(context, connections);
            Slice slice = destination
                    .slices((Source.FilePattern) context.job().source(), List.of(file))
                    .get(0);
            RowChecker checker = slice.checker();
            TargetDate date = TargetDate.of(context.job(), destination.target(), checker.mappings());
            int place = checker.columnNames().indexOf(date.name());
            var windows = new HashSet<Window>();
            Slice.survey(List.of(slice), Long.MAX_VALUE);
            slice.read(
                    checker.reads(),
                    Long.MAX_VALUE,
                    rows -> date.column()
                            .calendar()
                            .forEachRun(
                                    checker.check(rows).outputs().get(0).column(place),
                                    (window, from, to) -> windows.add(window)));
            return windows.stream().map(Window::name).collect(Collectors.toSet());
        }
    }

    /** The same content twice loses nothing, whether it is taken as parts or as versions. */
    public boolean clashesWith(FileReach other) {
        return !sha256.equals(other.sha256) && !Collections.disjoint(units, other.units);
    }
}
