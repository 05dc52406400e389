package dev.tranche.engine;

import dev.tranche.load.FileReach;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Run;
import dev.tranche.run.RunRequest;
import dev.tranche.source.Fetch;
import dev.tranche.store.Sighting;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangeProperty;

/** The steps of {@code routes/fetch.yaml}. */
public final class FetchSteps {
    private final CamelContext camel;

    FetchSteps(CamelContext camel) {
        this.camel = camel;
    }

    public boolean readsAStore(Run run) {
        return Fetch.isNeeded(run.context());
    }

    public Fetch open(Run run) {
        return new Fetch(run.context(), camel);
    }

    public List<Sighting> newOrChanged(@ExchangeProperty("fetch") Fetch fetch) {
        return fetch.choose();
    }

    public void download(Sighting file, @ExchangeProperty("fetch") Fetch fetch) {
        fetch.download(file);
    }

    public void addOtherParts(@ExchangeProperty("fetch") Fetch fetch, @ExchangeProperty("run") Run run) {
        fetch.addOtherParts(
                file -> FileReach.of(run.context().workspace(), run.job(), file).units());
    }

    public void handOver(@ExchangeProperty("fetch") Fetch fetch) {
        fetch.handOver();
    }

    public void noteLoaded(Exchange exchange) {
        Fetch fetch = exchange.getProperty("fetch", Fetch.class);
        Run run = exchange.getProperty("run", Run.class);
        if (fetch != null && run != null && !run.has(RunRequest.Flag.DRY_RUN)) {
            fetch.noteLoaded(run.id(), camel);
        }
    }

    /** It must not throw, since the run has yet to be recorded. */
    public void noteRefused(Exchange exchange) {
        Throwable cause = exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Throwable.class);
        Fetch fetch = exchange.getProperty("fetch", Fetch.class);
        Run run = exchange.getProperty("run", Run.class);
        if (fetch != null
                && run != null
                && cause != null
                && TrancheException.from(cause) instanceof DataRefusedException) {
            try {
                fetch.noteRefused(run.id());
            } catch (TrancheException e) {
                run.context().warn("The refused files will be tried again. " + e.getMessage());
            }
        }
    }
}
