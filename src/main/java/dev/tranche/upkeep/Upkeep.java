package dev.tranche.upkeep;

import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.export.ExportTarget;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Destination;
import dev.tranche.row.Sha256;
import dev.tranche.run.CleanUps;
import dev.tranche.run.Spool;
import dev.tranche.run.Workspace;
import dev.tranche.store.Store;
import dev.tranche.store.Stores;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.camel.CamelContext;

/** One job in the hands of {@code erase} or {@code prune}: its lock, its stores and some local room. */
final class Upkeep implements AutoCloseable {
    private final Workspace workspace;
    private final Job job;
    private final boolean changes;
    private final CamelContext camel;
    private final CleanUps cleanUps = new CleanUps();
    private final Spool spool;

    /** Unless it {@code changes} anything, it takes no lock and writes nothing in the project. */
    Upkeep(Workspace workspace, Job job, boolean changes, CamelContext camel) {
        this.workspace = workspace;
        this.job = job;
        this.changes = changes;
        this.camel = camel;
        try {
            if (changes) {
                cleanUps.add(workspace.ledger().lock(job.name())::close);
            }
            spool = changes ? Spool.inProject(workspace.project(), job.name(), cleanUps) : Spool.temporary(cleanUps);
        } catch (RuntimeException e) {
            cleanUps.close();
            throw e;
        }
    }

    Spool spool() {
        return spool;
    }

    /** The work gets the folder's lock if anything may be changed. */
    void with(Output output, BiConsumer<Destination, Optional<Store.Lock>> work) {
        try (Store store = Stores.open(output.store(), camel)) {
            Destination found = ExportTarget.find(store, output, workspace.databases(), spool);
            found.manifest()
                    .filter(manifest -> !manifest.isEmpty() && !manifest.job().equals(job.name()))
                    .ifPresent(manifest -> {
                        throw new DataRefusedException(found.label() + " belongs to job " + manifest.job() + ".");
                    });
            try (Store.Lock lock = changes ? found.lock(() -> Sha256.of(workspace.identity() + job.name())) : null) {
                work.accept(found, Optional.ofNullable(lock));
            }
        }
    }

    @Override
    public void close() {
        cleanUps.close();
    }
}
