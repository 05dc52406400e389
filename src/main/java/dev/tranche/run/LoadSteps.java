package dev.tranche.run;

import java.util.List;

/** The steps of {@code routes/load.yaml}. */
public final class LoadSteps {
    private final DeadLetterSteps deadLetters;

    LoadSteps(DeadLetterSteps deadLetters) {
        this.deadLetters = deadLetters;
    }

    public Load start(Run run) {
        return new Load(run, deadLetters);
    }

    public List<Load.Part> beginTransaction(Load load) {
        return load.begin();
    }

    public void write(Load.Part part) {
        part.load().write(part.slice());
    }

    public void commit(Load load) {
        load.commit();
    }
}
