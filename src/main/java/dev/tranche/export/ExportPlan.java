package dev.tranche.export;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.database.TableSource;
import dev.tranche.plan.ColumnContract;
import dev.tranche.quality.RowChecker;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunConnections;
import dev.tranche.source.Slice;
import dev.tranche.source.SourceWindows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;

/**
 * All that an export will do, worked out without writing anything. {@code check} prints it; a run carries it out.
 *
 * @param remoteReaders how many windows at a time workers may read
 * @param conversions frozen windows that a rebuild writes from their retired files
 * @param windows empty for a job that exports files
 * @param settled windows that are not read: frozen ones, and files whose content is published already
 */
public record ExportPlan(
        RunConnections connections,
        int remoteReaders,
        List<ExportFolder> folders,
        List<Task> tasks,
        List<FrozenWindow> conversions,
        Optional<ExportWindows> windows,
        List<Window> settled,
        Optional<ChangeCheck> changes) {
    /**
     * A slice, and where it goes.
     *
     * @param among the folders that the slice's checker has an output for, in that order
     * @param folders those of them that want it
     */
    public record Task(Slice slice, List<ExportFolder> among, List<ExportFolder> folders) {
        List<Integer> positions() {
            return folders.stream().map(among::indexOf).toList();
        }
    }

    /** In the order that they are written. */
    List<Window> windowsOf(ExportFolder folder) {
        return Stream.concat(
                        tasks.stream()
                                .filter(task -> task.folders().contains(folder))
                                .map(task -> task.slice().window()),
                        conversions.stream()
                                .filter(frozen -> frozen.folder().equals(folder))
                                .map(FrozenWindow::window))
                .toList();
    }

    /** From the first window that any folder needs to the last. Empty for a job with no window. */
    public Optional<Period> range() {
        return windows.flatMap(ExportWindows::span);
    }

    public List<ExportOutput> outputs() {
        return folders.stream().map(ExportFolder::output).toList();
    }

    public static ExportPlan make(JobContext context, CamelContext camel, RemoteReaders remote) {
        Job job = context.job();
        List<ExportTarget> targets = ExportTarget.survey(context, camel);
        int remoteReaders = remote.readersFor(context);
        RunConnections connections = reserve(context, remoteReaders);
        context.cleanUps().add(connections::close);
        return job.source() instanceof Source.FilePattern files
                ? FileExports.plan(context, files, targets, connections)
                : ofTable(context, targets, connections, remoteReaders);
    }

    /** Each remote reader needs a connection to the source, and one to each database that the rules ask. */
    private static RunConnections reserve(JobContext context, int remoteReaders) {
        List<ConnectionConfig> forRules =
                Collections.nCopies(remoteReaders, RunConnections.shared(context.job())).stream()
                        .flatMap(Set::stream)
                        .toList();
        return new RunConnections(context, remoteReaders == 0 ? context.job().parallel() : remoteReaders, forRules);
    }

    /** Settles each output's columns, whatever its folder holds. */
    public static List<ExportOutput> fit(JobContext context, TableSource source, List<ExportTarget> targets) {
        var contract = new ColumnContract(
                source.columns(),
                source.computed(),
                context.job().columns(),
                context.job().ignore());
        List<ExportOutput> outputs = targets.stream()
                .map(target -> target.fit(contract, target.consumer()))
                .toList();
        contract.refuseUnusedEntries();
        return outputs;
    }

    private static ExportPlan ofTable(
            JobContext context, List<ExportTarget> targets, RunConnections connections, int remoteReaders) {
        TableSource source = connections.openSource();
        List<ExportOutput> outputs = fit(context, source, targets);
        RowChecker checker = ExportOutput.checker(outputs, connections);
        List<ExportFolder> folders = ExportFolder.claim(context, outputs, Optional.of(source));
        Optional<TableSource.Versions> versions = ChangeCheck.versionsFor(context.job(), source);
        var windows = new SourceWindows(
                context, source, checker, versions, context.job().parallel());
        if (remoteReaders > 0) {
            windows.preferQueries();
        }
        var choice = new ExportWindows(context, windows, folders);
        var tasks = new ArrayList<Task>();
        windows.slices(choice.chosen().keySet())
                .forEach(slice -> tasks.add(
                        new Task(slice, folders, requireNonNull(choice.chosen().get(slice.window())))));

        return new ExportPlan(
                connections,
                remoteReaders,
                folders,
                tasks,
                folders.stream()
                        .flatMap(folder -> FrozenWindow.plan(context, folder).stream())
                        .toList(),
                Optional.of(choice),
                List.copyOf(choice.frozen()),
                versions.map(known -> ChangeCheck.of(
                        context.job(),
                        windows,
                        known,
                        folders.stream().map(ExportFolder::output).toList())));
    }
}
