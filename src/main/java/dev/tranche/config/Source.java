package dev.tranche.config;

import org.jspecify.annotations.Nullable;

public record Source(
        ConnectionConfig connection,
        Relation relation,
        @Nullable UserSql where) {
    public sealed interface Relation {}

    public record Table(TableName name) implements Relation {}

    public record Query(UserSql sql) implements Relation {}
}
