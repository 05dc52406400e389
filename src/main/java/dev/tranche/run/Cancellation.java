package dev.tranche.run;

import dev.tranche.problem.RunStoppedException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stops a run from another thread, wherever it waits. */
public final class Cancellation {
    private final Set<Runnable> interruptions = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String reason;

    public void cancel(String why) {
        reason = Objects.requireNonNullElse(reason, why);
        interruptions.forEach(Runnable::run);
    }

    Optional<RunStoppedException> problem() {
        return Optional.ofNullable(reason).map(RunStoppedException::new);
    }

    public void check() {
        if (reason != null) {
            throw new RunStoppedException(reason);
        }
    }

    /** For as long as the run lasts. */
    public void onCancel(Runnable interruption) {
        interruptions.add(interruption);
    }

    /** Waits for permits, unless the run is cancelled first. */
    void acquire(Semaphore permits, int count) {
        interruptibly(() -> {
            try {
                permits.acquire(count);
                return permits;
            } catch (InterruptedException e) {
                throw problem().orElseGet(() -> new RunStoppedException("The run was interrupted."));
            }
        });
    }

    /** For a wait in Java. Threads are not interrupted at other times, as that would close the files that they write. */
    <T> T interruptibly(Supplier<T> waiting) {
        Thread thread = Thread.currentThread();
        var over = new AtomicBoolean();
        Runnable interrupt = () -> {
            synchronized (over) {
                if (!over.get()) {
                    thread.interrupt();
                }
            }
        };
        interruptions.add(interrupt);
        try {
            check();
            return waiting.get();
        } finally {
            interruptions.remove(interrupt);
            synchronized (over) {
                over.set(true);
                Thread.interrupted();
            }
        }
    }
}
