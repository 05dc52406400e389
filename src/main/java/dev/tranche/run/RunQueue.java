package dev.tranche.run;

import java.util.concurrent.Semaphore;

/** Limits how many runs work at a time. The others wait in the order that they came, holding their jobs' locks. */
public final class RunQueue {
    private final Semaphore slots;

    public RunQueue(int most) {
        slots = new Semaphore(most, true);
    }

    /** The slot is given back with the clean-ups. */
    public void awaitTurn(Cancellation cancellation, CleanUps cleanUps) {
        cancellation.acquire(slots, 1);
        cleanUps.add(slots::release);
    }
}
