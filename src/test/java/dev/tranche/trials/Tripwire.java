package dev.tranche.trials;

import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Lets requests pass up to the n-th of a kind, and then strikes. */
final class Tripwire {
    /** @param isCommit whether it commits a load, and not just error rows */
    record Request(boolean toStore, String start, boolean isCommit) {
        boolean isUpload() {
            return toStore && start.startsWith("PUT ");
        }
    }

    final CompletableFuture<Request> tripped = new CompletableFuture<>();
    private final Predicate<Request> counts;
    private final Link.Action action;
    private int toGo;
    private Link.Action afterwards = Link.Action.PASS;
    private int moreRequests;

    Tripwire(Predicate<Request> counts, int nth, Link.Action action) {
        this.counts = counts;
        this.action = action;
        toGo = nth;
    }

    static Tripwire none() {
        return new Tripwire(request -> false, 1, Link.Action.PASS);
    }

    /** What becomes of the next requests to the same server. */
    Tripwire then(Link.Action next, int requests) {
        afterwards = next;
        moreRequests = requests;
        return this;
    }

    synchronized Link.Action decide(Request request) {
        if (tripped.isDone()) {
            return request.toStore() == tripped.join().toStore() && moreRequests-- > 0 ? afterwards : Link.Action.PASS;
        }
        if (counts.test(request) && --toGo == 0) {
            tripped.complete(request);
            return action;
        }
        return Link.Action.PASS;
    }
}
