package dev.tranche.config;

import org.jspecify.annotations.Nullable;

/** A table in a database; with no connection, in the ledger's. */
public record TableLocation(@Nullable ConnectionConfig connection, TableName table) {}
