package dev.tranche.database;

import dev.tranche.testing.Postgres;
import dev.tranche.testing.TestDatabase;

class PostgresDialectTest extends DialectContract {
    @Override
    TestDatabase emptyDatabase() {
        return Postgres.newDatabase();
    }
}
