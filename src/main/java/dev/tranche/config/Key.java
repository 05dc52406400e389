package dev.tranche.config;

/** The declaration of one configuration key. Its texts are Markdown. */
record Key(String name, Shape shape, String description, Absence absence) {
    /** What it means to leave the key out. */
    sealed interface Absence {}

    record Required() implements Absence {}

    record Unset() implements Absence {}

    /** {@link Setting#get} reads this as if the user had written it. */
    record Default(String value) implements Absence {}

    /** The reader works out a value, as {@code how} tells people. */
    record Derived(String how) implements Absence {}

    static Key required(String name, Shape shape, String description) {
        return new Key(name, shape, description, new Required());
    }

    static Key optional(String name, Shape shape, String description) {
        return new Key(name, shape, description, new Unset());
    }

    Key byDefault(String value) {
        return new Key(name, shape, description, new Default(value));
    }

    Key otherwise(String how) {
        return new Key(name, shape, description, new Derived(how));
    }
}
