package dev.tranche.config;

/** Where a date parameter's value comes from. */
public sealed interface Parameter {
    /** As the configuration has it. */
    default String definition() {
        if (this instanceof Queried queried) {
            return queried.connection().name() + ": " + queried.sql();
        }
        return this instanceof Computed computed ? computed.expression().text() : "stored";
    }

    record Computed(DateExpression expression) implements Parameter {}

    record Queried(ConnectionConfig connection, UserSql sql) implements Parameter {}

    /** Kept by an operator in the parameter table. */
    record Stored() implements Parameter {}
}
