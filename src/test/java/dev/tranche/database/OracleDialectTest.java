package dev.tranche.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "TRANCHE_TEST_ORACLE_URL", matches = ".+")
class OracleDialectTest extends DialectContract {
    @Override
    TestDatabase emptyDatabase() {
        return given("TRANCHE_TEST_ORACLE");
    }

    @Test
    void numbersAreExactAndABlockRunsInTheLoad() {
        db.execute("CREATE TABLE g (id NUMBER, v NUMBER(12,4), d DATE, s VARCHAR2(1))");
        project.job(FILES, into("g", "append"), "after: ['begin update g set v = 0.0625; null; end;']");

        load("id,v,d,s\n9007199254740993,1,2024-01-31 13:05:00,\"\"\n").succeeded();

        assertThat(exported("g")).containsExactly("9007199254740993,0.0625,2024-01-31 13:05:00,");
    }
}
