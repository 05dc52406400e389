package dev.tranche.inspect;

import dev.tranche.config.TableLocation;
import dev.tranche.database.Sql;
import dev.tranche.plan.Input;
import dev.tranche.plan.Mapping;
import dev.tranche.quality.ErrorTable;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import dev.tranche.run.ExportOutput;
import dev.tranche.run.ExportPlan;
import dev.tranche.run.Progress;
import dev.tranche.run.Run;
import dev.tranche.run.RunRequest;
import dev.tranche.run.WindowChoice;
import dev.tranche.run.Workspace;
import java.time.LocalDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import org.apache.camel.impl.DefaultCamelContext;
import org.jspecify.annotations.Nullable;

/** Plans a run as the routes would, and stops there. */
public final class Check {
    private Check() {}

    public static CheckReport of(Workspace workspace, RunRequest request, boolean explain) {
        try (var run = new Run(workspace, request, new Progress())) {
            run.evaluateParameters();
            // Only uploads need a started context.
            ExportPlan plan = ExportPlan.make(run, new DefaultCamelContext(false));
            WindowChoice windows = plan.windows();
            TableLocation errors = run.job().errors().table();
            var errorTable =
                    new ErrorTable(plan.reservation().open(workspace.ledger().connectionOf(errors)), errors.table());
            return new CheckReport(
                    request.job(),
                    "ok",
                    run.parameters().shown(),
                    windows.range().map(Check::range).orElse(null),
                    windows.chosen().keySet().stream().map(Window::name).toList(),
                    windows.frozen().stream().map(Window::name).toList(),
                    windows.chosen().isEmpty()
                            ? null
                            : query(plan, windows.chosen().firstKey(), explain),
                    plan.folders().stream()
                            .map(folder -> destination(
                                    folder.output(), plan.source().columns().size()))
                            .toList(),
                    errors.connection() == null
                            ? List.of()
                            : errorTable.statementsFor(plan.checker().errorColumns()),
                    run.progress().warnings());
        }
    }

    private static CheckReport.Range range(Period period) {
        return new CheckReport.Range(
                edge(period.start(), Period.CALENDAR.start()), edge(period.end(), Period.CALENDAR.end()));
    }

    private static @Nullable String edge(LocalDateTime time, LocalDateTime unbounded) {
        return time.equals(unbounded) ? null : time.toString().replace("T00:00", "");
    }

    private static CheckReport.Query query(ExportPlan plan, Window window, boolean explain) {
        Sql select = plan.source().select(plan.checker().reads(), window);
        return new CheckReport.Query(
                window.name(),
                plan.source().show(select),
                select.binds().stream().map(Temporal::toString).toList(),
                explain ? plan.source().explain(select) : List.of());
    }

    private static CheckReport.Destination destination(ExportOutput output, int sourceColumns) {
        var columns = new ArrayList<CheckReport.MappedColumn>();
        for (Mapping mapping : output.mappings()) {
            ColumnType target = mapping.target().type();
            columns.add(new CheckReport.MappedColumn(
                    columns.size() + 1,
                    mapping.target().name(),
                    (target.kind() == ColumnType.Kind.TEXT
                                    ? target
                                    : output.format().storedAs(target))
                            .toString(),
                    mapping.origin(),
                    mapping.input() instanceof Input.Read read && read.position() < sourceColumns
                            ? read.position() + 1
                            : null,
                    mapping.input().type().toString()));
        }
        return new CheckReport.Destination(
                output.output().toString(), output.format().extension(), columns, output.leftOut());
    }
}
