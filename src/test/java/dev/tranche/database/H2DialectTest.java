package dev.tranche.database;

import dev.tranche.testing.TestDatabase;

class H2DialectTest extends DialectContract {
    @Override
    TestDatabase emptyDatabase() {
        return TestDatabase.h2();
    }
}
