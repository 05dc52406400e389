package dev.tranche.quality;

import static java.util.Objects.requireNonNull;

/** One value does not fit. Bad values come by the million, so this carries no stack trace. */
final class Misfit extends Exception {
    private static final long serialVersionUID = 1L;

    Misfit(String reason) {
        super(reason, null, false, false);
    }

    String reason() {
        return requireNonNull(getMessage());
    }
}
