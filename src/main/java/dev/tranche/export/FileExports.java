package dev.tranche.export;

import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Mapping;
import dev.tranche.plan.Target;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.quality.RowChecker;
import dev.tranche.row.Names;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.source.FileSlice;
import dev.tranche.source.InputFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans the export of files, each of which becomes one object. The first file settles the columns for the others. */
final class FileExports {
    private FileExports() {}

    static ExportPlan plan(
            JobContext context, Source.FilePattern source, List<ExportTarget> targets, RunConnections connections) {
        Job job = context.job();
        List<InputFile> files = InputFile.find(context, source).stream()
                .map(path -> InputFile.hash(path, List.of()))
                .toList();
        if (files.isEmpty()) {
            return new ExportPlan(
                    connections, 0, List.of(), List.of(), List.of(), Optional.empty(), List.of(), Optional.empty());
        }
        Stream<String> known = targets.stream()
                .flatMap(target -> target.consumer().or(() -> published(target)).stream())
                .flatMap(wanted -> wanted.columns().stream())
                .map(Target::name);
        var opener = FileSlice.Opener.of(context, source.csv(), known, List.of());
        List<ExportOutput> outputs = FileSlice.fit(
                files.get(0),
                opener,
                job.columns(),
                contract -> targets.stream()
                        .map(target -> target.fit(
                                contract, target.consumer().or(() -> publishedIfSameNames(context, target, contract))))
                        .toList());
        List<ExportFolder> folders = ExportFolder.claim(context, outputs, Optional.empty());
        folders.forEach(folder -> refuseLossyRebuild(folder, files));

        var tasks = new ArrayList<ExportPlan.Task>();
        var repeated = new ArrayList<Window>();
        var repeats = new RepeatedFiles(context, folders);
        for (InputFile file : files) {
            Optional<String> twin = Stream.concat(
                            tasks.stream().map(task -> task.slice().window().name()),
                            folders.stream()
                                    .flatMap(folder -> folder.state().manifest().windows().keySet().stream())
                                    .filter(name -> !name.equals(file.window().name())))
                    .filter(file.window()::hasContentOf)
                    .findFirst();
            if (twin.isPresent()
                    && (!context.has(RunRequest.Flag.FORCE)
                            || twin.get().equals(file.window().name()))) {
                context.warn(file.name() + " has the same content as " + twin.get()
                        + ", and is not exported again. --force would.");
                repeated.add(file.window());
                continue;
            }
            RowChecker checker = connections.checker(FileSlice.fit(
                    file,
                    opener,
                    job.columns(),
                    contract -> outputs.stream()
                            .map(output -> output.target()
                                    .fit(contract, Optional.of(columnsOf(output)))
                                    .destination())
                            .toList()));
            tasks.add(new ExportPlan.Task(repeats.guard(new FileSlice(file, opener, checker)), folders, folders));
        }

        return new ExportPlan(connections, 0, folders, tasks, List.of(), Optional.empty(), repeated, Optional.empty());
    }

    private static ExportTarget.Wanted columnsOf(ExportOutput output) {
        return new ExportTarget.Wanted(
                output.output().toString(),
                output.mappings().stream().map(Mapping::target).map(Target::of).toList());
    }

    private static Optional<ExportTarget.Wanted> published(ExportTarget target) {
        return target.folder()
                .manifest()
                .map(manifest -> new ExportTarget.Wanted(
                        target.output().toString(),
                        manifest.layout().columns().stream()
                                .map(column -> Target.named(column.name()))
                                .toList()));
    }

    /** A partner's change of order or letter case is no change of layout. */
    private static Optional<ExportTarget.Wanted> publishedIfSameNames(
            JobContext context, ExportTarget target, ColumnContract contract) {
        List<String> offered = contract.inSourceOrder(target.output().toString()).stream()
                .map(mapping -> mapping.target().name())
                .toList();
        return published(target)
                .filter(wanted -> !context.has(RunRequest.Flag.REBUILD)
                        && wanted.columns().size() == offered.size()
                        && offered.stream()
                                .allMatch(name -> Names.matching(name, wanted.columns(), Target::name)
                                                .size()
                                        == 1));
    }

    private static void refuseLossyRebuild(ExportFolder folder, List<InputFile> files) {
        Set<String> atHand = files.stream().map(file -> file.window().name()).collect(Collectors.toSet());
        List<String> gone = folder.state().plan().rebuilt().stream()
                .flatMap(old -> old.windows().keySet().stream())
                .filter(name -> !atHand.contains(name))
                .toList();
        if (!gone.isEmpty()) {
            throw new DataRefusedException(folder.output().output()
                    + " cannot be rebuilt without the files that it was made from: " + Suggestions.some(gone)
                    + ". Name them all with --file, or export the new layout to another folder.");
        }
    }
}
