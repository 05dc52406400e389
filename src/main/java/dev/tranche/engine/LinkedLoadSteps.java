package dev.tranche.engine;

import static java.util.Objects.requireNonNull;

import dev.tranche.load.LinkedLoads;
import dev.tranche.load.Load;
import dev.tranche.load.TargetChange;
import dev.tranche.run.RunEntry;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangeProperty;

/** The steps of {@code routes/linked-loads.yaml}. */
public final class LinkedLoadSteps {
    public List<RunEntry> entries(@ExchangeProperty("linked") LinkedLoads linked) {
        return linked.entries();
    }

    public boolean isUnderWay(RunEntry entry) {
        return !entry.hasEnded();
    }

    public void add(Load load, @ExchangeProperty("linked") LinkedLoads linked) {
        linked.add(load);
    }

    public void fail(
            @ExchangeProperty("linked") LinkedLoads linked,
            @ExchangeProperty("entry") RunEntry entry,
            Exchange exchange) {
        linked.fail(Map.of(entry.request().job(), caught(exchange)));
    }

    private static Throwable caught(Exchange exchange) {
        return requireNonNull(exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Throwable.class));
    }

    public boolean needsTry(@ExchangeProperty("linked") LinkedLoads linked) {
        return linked.needsTry();
    }

    public void begin(@ExchangeProperty("linked") LinkedLoads linked) {
        linked.begin();
    }

    public List<Load> parentsFirst(@ExchangeProperty("linked") LinkedLoads linked) {
        return linked.parentsFirst();
    }

    public List<Load> childrenFirst(@ExchangeProperty("linked") LinkedLoads linked) {
        return linked.childrenFirst();
    }

    public void turnTo(Load load, @ExchangeProperty("linked") LinkedLoads linked, Exchange exchange) {
        linked.turnTo(load);
        exchange.setProperty("load", load);
    }

    public TargetChange resume(Load load, @ExchangeProperty("linked") LinkedLoads linked, Exchange exchange) {
        turnTo(load, linked, exchange);
        return load.change();
    }

    public void deferCycles(@ExchangeProperty("linked") LinkedLoads linked) {
        linked.deferCycles();
    }

    public void checkCycles(@ExchangeProperty("linked") LinkedLoads linked) {
        linked.checkCycles();
    }

    public void commit(@ExchangeProperty("linked") LinkedLoads linked) {
        linked.commit();
    }

    public void giveUpTry(@ExchangeProperty("linked") LinkedLoads linked, Exchange exchange) {
        linked.giveUpTry(caught(exchange));
    }

    public void release(@ExchangeProperty("linked") LinkedLoads linked) {
        linked.close();
    }

    /** Makes the message that of a single load, after its commit. */
    public void takeUp(RunEntry entry, @ExchangeProperty("linked") LinkedLoads linked, Exchange exchange) {
        Load load = linked.loadOf(entry).orElseThrow();
        exchange.setProperty("load", load);
        exchange.setProperty("run", load.run());
    }
}
