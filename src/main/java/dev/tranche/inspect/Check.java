package dev.tranche.inspect;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.config.JobFiles;
import dev.tranche.config.LoadConfig;
import dev.tranche.config.TableLocation;
import dev.tranche.database.Session;
import dev.tranche.database.Sql;
import dev.tranche.database.TableSource;
import dev.tranche.export.ExportFolder;
import dev.tranche.export.ExportPlan;
import dev.tranche.export.FrozenWindow;
import dev.tranche.export.RemoteReaders;
import dev.tranche.ledger.ReceiptsTable;
import dev.tranche.ledger.RunRange;
import dev.tranche.load.LoadPlan;
import dev.tranche.load.LoadWindows;
import dev.tranche.load.TargetLinks;
import dev.tranche.load.TargetSchema;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.TrancheException;
import dev.tranche.rejects.ErrorTable;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import dev.tranche.row.Period;
import dev.tranche.row.Storage;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.Needs;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import dev.tranche.source.Slice;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.camel.impl.DefaultCamelContext;

/** Plans a run as the routes would, and stops there. */
public final class Check {
    private Check() {}

    public static CheckReport of(Workspace workspace, RunRequest request, boolean explain) {
        return JobContext.inspect(workspace, request, workspace.job(request.job()), context -> {
            Needs.refuseUnknown(workspace, context.job());
            if (context.job().isCommand()) {
                return withoutRows(context, List.of(), List.of());
            }
            return context.job().load() == null ? ofExport(context, explain) : ofLoad(context, explain);
        });
    }

    /** The jobs that no order could run, by their {@code needs} or their targets' foreign keys. */
    public static Map<String, ConfigException> order(Workspace workspace, List<String> names) {
        JobFiles files = workspace.project().jobFiles();
        var written = new LinkedHashMap<String, List<String>>();
        var families = new HashMap<String, List<Job>>();
        var refusals = new HashMap<String, ConfigException>();
        for (String name : names) {
            ifPossible(() -> {
                Job job = workspace.job(name);
                written.put(name, job.timing().needs());
                families.computeIfAbsent(files.fileOf(name), unused -> new ArrayList<>())
                        .add(job);
            });
        }
        var needs = new Needs(files, written);
        written.keySet().forEach(name -> needs.cycleThrough(name).ifPresent(cycle -> refusals.put(name, cycle)));
        for (List<Job> family : families.values()) {
            ifPossible(() -> TargetLinks.among(workspace.databases(), family)
                    .forEach(group -> group.order()
                            .sorted()
                            .forEach(name -> group.obstacleTo(name).ifPresent(cycle -> refusals.put(name, cycle)))));
        }
        return refusals;
    }

    private static void ifPossible(Runnable look) {
        try {
            look.run();
        } catch (TrancheException problem) {
            // Each job's own check will meet it too.
        }
    }

    private static CheckReport withoutRows(
            JobContext context, List<CheckReport.Destination> outputs, List<String> target) {
        return new CheckReport(
                context.job().name(),
                "ok",
                context.parameters().shown(),
                null,
                List.of(),
                List.of(),
                null,
                List.of(),
                outputs,
                List.of(),
                List.of(),
                target,
                context.progress().warnings());
    }

    private static CheckReport ofExport(JobContext context, boolean explain) {
        // Only uploads need a started context.
        ExportPlan plan = ExportPlan.make(context, new DefaultCamelContext(false), RemoteReaders.NONE);
        List<Slice> slices = plan.tasks().stream().map(ExportPlan.Task::slice).toList();
        List<CheckReport.Destination> outputs = plan.folders().stream()
                .map(ExportFolder::output)
                .map(output -> destination(
                        context,
                        output.output().toString(),
                        output.format().extension(),
                        output.mappings(),
                        output.format(),
                        output.leftOut()))
                .toList();
        return report(
                context,
                plan.connections(),
                plan.range(),
                slices,
                plan.conversions().stream().map(FrozenWindow::name).toList(),
                plan.settled(),
                outputs,
                List.of(),
                explain);
    }

    private static CheckReport ofLoad(JobContext context, boolean explain) {
        try (var connections = new RunConnections(context, 1)) {
            LoadConfig load = requireNonNull(context.job().load());
            String mode = load.mode().toString();
            if (load.create()) {
                Session session = connections.session(load.connection());
                TargetSchema schema = TargetSchema.plan(context, connections, session);
                // The rest of the plan hangs on the table as it will be.
                if (!schema.statements().isEmpty()) {
                    schema.notes().forEach(context::warn);
                    return withoutRows(
                            context,
                            List.of(destination(
                                    context,
                                    schema.table().toString(),
                                    mode,
                                    schema.mappings(),
                                    session.dialect(),
                                    List.of())),
                            schema.statements());
                }
            }
            LoadPlan plan = LoadPlan.preview(context, connections);
            List<CheckReport.Destination> target = plan.slices().stream()
                    .limit(1)
                    .map(slice -> destination(
                            context,
                            plan.target().name().toString(),
                            mode,
                            slice.checker().mappings(),
                            plan.target().session().dialect(),
                            plan.leftOut()))
                    .toList();
            List<Window> frozen = plan.windows().stream()
                    .flatMap(windows -> windows.frozen().stream())
                    .sorted(Window.order())
                    .toList();
            return report(
                    context,
                    connections,
                    plan.windows().flatMap(LoadWindows::range),
                    plan.slices(),
                    List.of(),
                    frozen,
                    target,
                    ReceiptsTable.statementsFor(
                            plan.target().session(), plan.target().name()),
                    explain);
        }
    }

    private static CheckReport report(
            JobContext context,
            RunConnections connections,
            Optional<Period> range,
            List<Slice> slices,
            List<String> converted,
            List<Window> frozen,
            List<CheckReport.Destination> outputs,
            List<String> receipts,
            boolean explain) {
        TableLocation errors = context.job().errors().table();
        var statements = new ArrayList<String>();
        if (errors.connection() != null && !slices.isEmpty()) {
            var table = new ErrorTable(connections.openForErrors(), errors.table());
            statements.addAll(table.statementsFor(slices.get(0).checker().columnNames()));
            statements.addAll(table.widenings(
                    slices.get(0).checker().columnNames(), context.job().name()));
        }
        return new CheckReport(
                context.job().name(),
                "ok",
                context.parameters().shown(),
                range.map(RunRange::of).orElse(null),
                Stream.concat(slices.stream().map(Slice::name), converted.stream())
                        .toList(),
                frozen.stream().map(Window::name).toList(),
                slices.stream()
                        .findFirst()
                        .flatMap(first -> first.table().map(source -> query(context, source, first, explain)))
                        .orElse(null),
                slices.isEmpty()
                        ? List.of()
                        : sourceColumns(context.job(), slices.get(0).sourceColumns()),
                outputs,
                statements,
                receipts,
                List.of(),
                context.progress().warnings());
    }

    private static List<CheckReport.SourceColumn> sourceColumns(Job job, List<Column> columns) {
        List<Column> ignored = job.ignore().stream()
                .flatMap(name -> Names.matching(name, columns, Column::name).stream())
                .toList();
        var described = new ArrayList<CheckReport.SourceColumn>();
        for (Column column : columns) {
            described.add(new CheckReport.SourceColumn(
                    described.size() + 1, column.name(), column.type().toString(), ignored.contains(column)));
        }
        return described;
    }

    private static CheckReport.Query query(JobContext context, TableSource source, Slice slice, boolean explain) {
        Sql select = source.select(slice.checker().reads(), source.in(List.of(slice.window())));
        return new CheckReport.Query(
                slice.name(),
                context.hideSecrets(source.show(select)),
                select.binds().stream().map(Temporal::toString).toList(),
                explain
                        ? source.explain(select).stream()
                                .map(context::hideSecrets)
                                .toList()
                        : List.of());
    }

    private static CheckReport.Destination destination(
            JobContext context,
            String name,
            String format,
            List<Mapping> mappings,
            Storage storage,
            List<String> leftOut) {
        var columns = new ArrayList<CheckReport.MappedColumn>();
        for (Mapping mapping : mappings) {
            ColumnType target = mapping.target().type();
            columns.add(new CheckReport.MappedColumn(
                    columns.size() + 1,
                    mapping.target().name(),
                    (target.kind() == ColumnType.Kind.TEXT ? target : storage.storedAs(target)).toString(),
                    context.hideSecrets(mapping.origin()),
                    mapping.input() instanceof Input.Read read
                                    && mapping.config().origin() instanceof ColumnConfig.From
                            ? read.position() + 1
                            : null,
                    mapping.input().type().toString()));
        }
        return new CheckReport.Destination(name, format, columns, leftOut);
    }
}
