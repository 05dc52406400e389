package dev.tranche.inspect;

import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.export.ExportTarget;
import dev.tranche.ledger.WindowState;
import dev.tranche.load.LoadCoverage;
import dev.tranche.plan.Coverage;
import dev.tranche.publish.Manifest;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.row.WindowUnit;
import dev.tranche.run.CleanUps;
import dev.tranche.run.Spool;
import dev.tranche.run.Workspace;
import dev.tranche.store.Store;
import dev.tranche.store.Stores;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.camel.impl.DefaultCamelContext;

/**
 * What one folder or table has been given of a job's windows, by its own record.
 *
 * @param rows by window; a load that has changed its {@code every} has windows of several lengths
 * @param unfinished where a run stopped while it replaced the rows
 */
record Holding(Coverage coverage, Map<Window, Long> rows, Periods unfinished) {
    private static final Holding NOTHING = new Holding(Coverage.NONE, Map.of(), Periods.NONE);

    static Holding ofTarget(Optional<LoadCoverage> recorded, Collection<WindowState> states) {
        return new Holding(
                recorded.map(LoadCoverage::coverage).orElse(Coverage.NONE),
                states.stream()
                        .filter(state -> state.rows() > 0)
                        .collect(Collectors.toMap(state -> Window.named(state.window()), WindowState::rows)),
                Periods.NONE);
    }

    /** One for each output. One that is cut into other windows has none of these, which {@code warn} is told. */
    static List<Holding> ofOutputs(Workspace workspace, Job job, WindowUnit unit, Consumer<String> warn) {
        try (var cleanUps = new CleanUps()) {
            Spool spool = Spool.temporary(cleanUps);
            var holdings = new ArrayList<Holding>();
            for (Output output : job.outputs()) {
                Store store = Stores.open(output.store(), new DefaultCamelContext(false));
                cleanUps.add(store::close);
                Optional<Manifest> manifest = ExportTarget.find(store, output, workspace.databases(), spool)
                        .manifest()
                        .filter(found -> found.job().equals(job.name()));
                boolean fits = manifest.map(found -> found.layout().window())
                        .filter(window -> window.every().equals(unit.toString()))
                        .isPresent();
                if (!fits && manifest.filter(found -> !found.isEmpty()).isPresent()) {
                    warn.accept(output + " is cut into other windows than the job now has. Run it with --rebuild.");
                }
                holdings.add(fits ? of(manifest.get()) : NOTHING);
            }
            return holdings;
        }
    }

    private static Holding of(Manifest manifest) {
        return new Holding(
                manifest.coverage(),
                manifest.windows().entrySet().stream()
                        .collect(Collectors.toMap(
                                entry -> Window.named(entry.getKey()),
                                entry -> entry.getValue().rows())),
                Periods.ofWindows(manifest.pending().stream().map(Window::named).toList()));
    }

    /** Windows from before reads were recorded count as read. */
    Periods known() {
        return coverage.covered().plus(Periods.ofWindows(rows.keySet()));
    }

    Periods readAfter(Instant time) {
        return Periods.of(coverage.reads().stream()
                .filter(read -> read.stamp().at().isAfter(time))
                .map(read -> new Period(read.from(), read.to())));
    }
}
