package dev.tranche.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tranche.export.Export;
import dev.tranche.export.ExportPlan;
import dev.tranche.export.RemoteReaders;
import dev.tranche.export.RoutedWindow;
import dev.tranche.export.WindowExport;
import dev.tranche.run.RejectGroup;
import dev.tranche.run.Run;
import dev.tranche.run.UserStatement;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangeProperty;
import org.apache.camel.support.SynchronizationAdapter;

/** The steps of {@code routes/export.yaml} and {@code routes/export-window.yaml}. */
public final class ExportSteps {
    private final CamelContext camel;
    private final Consumer<RejectGroup> deadLetters;
    private final Executor threads;
    private volatile RemoteReaders remote = RemoteReaders.NONE;

    ExportSteps(CamelContext camel, Consumer<RejectGroup> deadLetters, Executor threads) {
        this.threads = threads;
        this.camel = camel;
        this.deadLetters = deadLetters;
    }

    void readRemotely(RemoteReaders readers) {
        remote = readers;
    }

    public List<UserStatement.Standalone> beforeStatements(Run run) {
        return UserStatement.standalone(run.context(), run.job().before().stream());
    }

    public List<UserStatement.Standalone> afterStatements(@ExchangeProperty("run") Run run) {
        return UserStatement.standalone(run.context(), run.job().after().stream());
    }

    public Export plan(Run run) {
        return new Export(run, ExportPlan.make(run.context(), camel, remote));
    }

    public List<Export.Header> csvHeaders(Export export) {
        return export.headersToMarshal();
    }

    public List<List<String>> columnOrder(Export.Header header, Exchange exchange) {
        exchange.setProperty("header", header);
        exchange.setProperty(CsvFormatOfExchange.PROPERTY, header.names().format());
        return List.of(header.names().fields());
    }

    public void keepHeader(byte[] line, @ExchangeProperty("header") Export.Header header) {
        header.keep(new String(line, UTF_8));
    }

    public void skipUnchanged(Export export) {
        export.skipUnchanged(threads);
    }

    public void surveyForRules(Export export) {
        export.surveyForRules();
    }

    public void enlistWorkers(Export export) {
        export.enlist(remote);
    }

    public Iterator<WindowExport> windows(Export export) {
        return export.windows();
    }

    /** Holds the split back until the run has a slot for another window. Camel's pools are per route; this is per run. */
    static void awaitSpoolSlot(Exchange exchange) {
        WindowExport window = requireNonNull(exchange.getMessage().getBody(WindowExport.class));
        window.export().awaitSpoolSlot();
        exchange.getExchangeExtension().addOnCompletion(new SynchronizationAdapter() {
            @Override
            public void onDone(Exchange done) {
                window.leave();
            }
        });
    }

    public boolean isForAWorker(RoutedWindow window) {
        return window instanceof WindowExport own && own.isForAWorker();
    }

    public void delegate(WindowExport window) {
        window.delegate(deadLetters);
    }

    public void write(RoutedWindow window) {
        window.spool(deadLetters);
    }

    public boolean hasRows(RoutedWindow window) {
        return window.hasRows();
    }

    public void upload(RoutedWindow window) {
        window.upload();
    }

    public void setAsideAsEmpty(RoutedWindow window) {
        window.setAsideAsEmpty();
    }

    public void finish(Export export) {
        export.finish();
    }
}
