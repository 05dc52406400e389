package dev.tranche.store;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Ends a connection that leaves a request unanswered. An SSH server may go on answering signs of life while its disk hangs. */
final class Watchdog {
    private final Duration patience;
    private final Runnable giveUp;
    private volatile boolean waiting;
    private volatile long sinceNanos;
    private volatile boolean hasGivenUp;

    Watchdog(Duration patience, Runnable giveUp) {
        this.patience = patience;
        this.giveUp = giveUp;
    }

    void watchWhile(BooleanSupplier isOpen) {
        CompletableFuture.delayedExecutor(patience.toMillis() / 10, TimeUnit.MILLISECONDS)
                .execute(() -> {
                    if (waiting && System.nanoTime() - sinceNanos > patience.toNanos()) {
                        hasGivenUp = true;
                        giveUp.run();
                    } else if (isOpen.getAsBoolean()) {
                        watchWhile(isOpen);
                    }
                });
    }

    /** Also for each sign of progress within a long request. */
    void startWaiting() {
        sinceNanos = System.nanoTime();
        hasGivenUp = false;
        waiting = true;
    }

    void stopWaiting() {
        waiting = false;
    }

    /** Why the last request failed, given what the library says of it. */
    String explain(String said) {
        return hasGivenUp ? "the server did not answer for " + patience.toSeconds() + " s" : said;
    }

    InputStream watching(InputStream content) {
        return new FilterInputStream(content) {
            @Override
            public int read(byte[] bytes, int start, int length) throws IOException {
                startWaiting();
                try {
                    return super.read(bytes, start, length);
                } catch (IOException e) {
                    throw new IOException(explain("the connection was lost"), e);
                } finally {
                    stopWaiting();
                }
            }

            @Override
            public void close() throws IOException {
                startWaiting();
                try {
                    super.close();
                } finally {
                    stopWaiting();
                }
            }
        };
    }
}
