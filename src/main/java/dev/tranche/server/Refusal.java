package dev.tranche.server;

/** A request that the API turns down in its own words, which quote no row. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    Refusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    static Refusal wrong(String message) {
        return new Refusal(400, message);
    }

    static Refusal notFound(String what) {
        return new Refusal(404, "There is no " + what + ".");
    }

    Reply reply() {
        return Reply.error(status, String.valueOf(getMessage()));
    }
}
