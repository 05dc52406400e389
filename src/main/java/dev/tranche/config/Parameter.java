package dev.tranche.config;

/** Where a date parameter's value comes from. */
public sealed interface Parameter {
    record Computed(DateExpression expression) implements Parameter {}

    record Queried(ConnectionConfig connection, UserSql sql) implements Parameter {}

    /** Kept by an operator in the parameter table. */
    record Stored() implements Parameter {}
}
