package dev.tranche.database;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnVector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Runs several reads at once, and hands their batches over in the order of the reads. */
final class OrderedReads {
    /** For each read under way. */
    private static final int MOST_BATCHES_WAITING = 12;

    private static final Batch END = new Batch(List.of(), 0);

    private record UnderWay(BlockingQueue<Batch> batches, Semaphore room, CompletableFuture<Void> done) {}

    /** Ends a read whose batches are no longer wanted. */
    private static final class Abandoned extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final Deque<UnderWay> underWay = new ArrayDeque<>();
    private CompletableFuture<Boolean> lastConnected = CompletableFuture.completedFuture(true);
    private volatile boolean abandoned;

    private OrderedReads() {}

    /** It calls {@code connected} once it has its connection, and then hands over its batches. */
    @FunctionalInterface
    interface Read {
        void run(Runnable connected, Consumer<Batch> sink);
    }

    static void run(List<Read> reads, int atOnce, Consumer<Batch> consumer) {
        new OrderedReads().runAll(reads.iterator(), atOnce, consumer);
    }

    private void runAll(Iterator<Read> reads, int atOnce, Consumer<Batch> consumer) {
        ExecutorService threads = Executors.newCachedThreadPool(work -> new Thread(work, "tranche-read"));
        try {
            while (reads.hasNext() || !underWay.isEmpty()) {
                while (reads.hasNext() && underWay.size() < atOnce) {
                    underWay.add(start(reads.next(), threads));
                }
                UnderWay first = underWay.getFirst();
                for (Batch batch = first.batches().take();
                        batch.size() > 0;
                        batch = first.batches().take()) {
                    consumer.accept(batch);
                    first.room().release(weight(batch));
                }
                underWay.removeFirst().done().join();
            }
        } catch (CompletionException e) {
            throw TrancheException.from(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OperationFailedException("Interrupted while reading the source.", e);
        } finally {
            abandoned = true;
            underWay.forEach(read -> read.room().release(2 * MOST_BATCHES_WAITING));
            underWay.forEach(read -> read.done().exceptionally(failure -> null).join());
            threads.shutdown();
        }
    }

    /** A batch with a very long row takes all the room. */
    private static int weight(Batch batch) {
        long bytes = batch.columns().stream().mapToLong(ColumnVector::byteCount).sum();
        return (int) Math.max(1, Math.min(MOST_BATCHES_WAITING, bytes / Batch.FULL_BYTES));
    }

    private UnderWay start(Read read, ExecutorService threads) {
        // A read that waits for its turn holds a connection, so the earlier read must have had one first.
        CompletableFuture<Boolean> earlier = lastConnected;
        var connected = new CompletableFuture<Boolean>();
        lastConnected = connected;
        var batches = new LinkedBlockingDeque<Batch>();
        var room = new Semaphore(MOST_BATCHES_WAITING);
        return new UnderWay(
                batches,
                room,
                CompletableFuture.runAsync(
                        () -> {
                            try {
                                earlier.join();
                                read.run(() -> connected.complete(true), batch -> {
                                    room.acquireUninterruptibly(weight(batch));
                                    if (abandoned) {
                                        throw new Abandoned();
                                    }
                                    batches.add(batch.copy());
                                });
                            } finally {
                                connected.complete(false);
                                batches.add(END);
                            }
                        },
                        threads));
    }
}
