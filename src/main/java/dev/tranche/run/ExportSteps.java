package dev.tranche.run;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.concurrent.Executor;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.support.SynchronizationAdapter;

/** The steps of {@code routes/export.yaml} and {@code routes/export-window.yaml}. */
public final class ExportSteps {
    private final CamelContext camel;
    private final DeadLetterSteps deadLetters;
    private final Executor threads;

    ExportSteps(CamelContext camel, DeadLetterSteps deadLetters, Executor threads) {
        this.threads = threads;
        this.camel = camel;
        this.deadLetters = deadLetters;
    }

    public Export plan(Run run) {
        return new Export(run, ExportPlan.make(run, camel));
    }

    public void skipUnchanged(Export export) {
        export.skipUnchanged(threads);
    }

    public void surveyForRules(Export export) {
        export.surveyForRules();
    }

    public Iterator<WindowExport> windows(Export export) {
        return export.windows();
    }

    /** Holds the split back until the run has room for another window. Camel's pools are per route; this is per run. */
    static void waitForRoom(Exchange exchange) {
        Export export = requireNonNull(exchange.getMessage().getBody(WindowExport.class))
                .export();
        export.room().acquireUninterruptibly();
        exchange.getExchangeExtension().addOnCompletion(new SynchronizationAdapter() {
            @Override
            public void onDone(Exchange done) {
                export.run().progress().windowDone();
                export.room().release();
            }
        });
    }

    public void write(WindowExport window) {
        window.spool(deadLetters::send);
    }

    public boolean hasRows(WindowExport window) {
        return window.hasRows();
    }

    public void upload(WindowExport window) {
        window.publish();
    }

    public void setAsideAsEmpty(WindowExport window) {
        window.export().noteEmpty(window);
    }

    public void finish(Export export) {
        export.finish();
    }
}
