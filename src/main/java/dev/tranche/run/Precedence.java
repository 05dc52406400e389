package dev.tranche.run;

import static java.util.Objects.requireNonNull;

import dev.tranche.problem.RunStoppedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Things that must each come after some others. */
public final class Precedence<T> {
    private final Map<T, Set<T>> after = new LinkedHashMap<>();

    /** Where nothing else decides, they keep this order. */
    public Precedence(Collection<T> all) {
        all.forEach(each -> after.put(each, new LinkedHashSet<>()));
    }

    public void require(T earlier, T later) {
        if (!earlier.equals(later)) {
            directlyBefore(later).add(earlier);
        }
    }

    public Set<T> directlyBefore(T later) {
        return requireNonNull(after.get(later));
    }

    /** With {@code later} itself if it lies on a cycle. */
    public Set<T> allBefore(T later) {
        var found = new LinkedHashSet<T>();
        for (var waiting = new ArrayDeque<>(directlyBefore(later)); !waiting.isEmpty(); ) {
            T next = waiting.remove();
            if (found.add(next)) {
                waiting.addAll(directlyBefore(next));
            }
        }
        return found;
    }

    /** Those that lie on a cycle with this one. Empty if it lies on none. */
    public List<T> cycleThrough(T one) {
        Set<T> before = allBefore(one);
        return after.keySet().stream()
                .filter(other -> before.contains(one)
                        && before.contains(other)
                        && allBefore(other).contains(one))
                .toList();
    }

    /** The members of a cycle come in any order. */
    public List<T> sorted() {
        var seen = new HashSet<T>();
        var sorted = new ArrayList<T>();
        after.keySet().forEach(each -> visit(each, seen, sorted));
        return sorted;
    }

    private void visit(T one, Set<T> seen, List<T> sorted) {
        if (seen.add(one)) {
            directlyBefore(one).forEach(earlier -> visit(earlier, seen, sorted));
            sorted.add(one);
        }
    }

    /** Works on up to {@code lanes} at once, each as soon as those before it are done. There must be no cycle. */
    public void run(int lanes, Consumer<T> work) {
        var turns = new Turns();
        Runnable lane = () -> {
            for (Optional<T> next = turns.take(); next.isPresent(); next = turns.take()) {
                try {
                    work.accept(next.get());
                } finally {
                    turns.done(next.get());
                }
            }
        };
        CompletableFuture<?>[] others = IntStream.range(1, Math.min(lanes, after.size()))
                .mapToObj(number -> CompletableFuture.runAsync(lane, task -> new Thread(task, "tranche-run").start()))
                .toArray(CompletableFuture<?>[]::new);
        try {
            lane.run();
        } finally {
            CompletableFuture.allOf(others).join();
        }
    }

    private final class Turns {
        private final Set<T> waiting = new LinkedHashSet<>(sorted());
        private final Set<T> done = new HashSet<>();

        synchronized Optional<T> take() {
            while (!waiting.isEmpty()) {
                Optional<T> ready = waiting.stream()
                        .filter(each -> done.containsAll(directlyBefore(each)))
                        .findFirst();
                if (ready.isPresent()) {
                    waiting.remove(ready.get());
                    return ready;
                }
                try {
                    wait();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new RunStoppedException("The run was interrupted.", e);
                }
            }
            return Optional.empty();
        }

        synchronized void done(T one) {
            done.add(one);
            notifyAll();
        }
    }
}
