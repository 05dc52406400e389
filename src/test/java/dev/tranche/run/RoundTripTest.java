package dev.tranche.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.RandomTable;
import dev.tranche.testing.TestDatabase;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random values of every type, through each reader and each format, under several JVM time zones. */
class RoundTripTest extends PostgresProjectTest {
    private final TimeZone original = TimeZone.getDefault();
    private final Locale originalLocale = Locale.getDefault();

    @AfterEach
    void restoreDefaults() {
        TimeZone.setDefault(original);
        Locale.setDefault(originalLocale);
    }

    @ParameterizedTest
    @CsvSource({"1, UTC, en", "2, Pacific/Auckland, tr", "3, America/Sao_Paulo, ar-EG", "4, Asia/Kathmandu, de"})
    void everyValueComesBack(long seed, String zone, String language) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        Locale.setDefault(Locale.forLanguageTag(language));
        var table = new RandomTable(seed, 600);
        try (TestDatabase h2 = TestDatabase.h2();
                TestDatabase duck = TestDatabase.duckDb()) {
            table.createIn(duck, "t");
            for (TestDatabase source : List.of(db, h2)) {
                table.createIn(source, "t");
                project.configure(source, "");
                project.job(TABLE_T, TO_BOTH, "window: {column: k_date, every: year}")
                        .run("--rebuild")
                        .succeeded();

                assertThat(duck.differences("t", "read_parquet('" + project.path("lake/pq") + "/*.parquet')"))
                        .isEmpty();
                assertCsvEqualsSource();
                for (String files : List.of("lake/out/*.csv", "lake/pq/*.parquet")) {
                    table.createEmptyIn(source, "g");
                    project.job("source: {files: '" + files + "'}", LoadTest.into("replace"))
                            .run()
                            .succeeded();
                    assertThat(source.rows("SELECT * FROM g EXCEPT SELECT * FROM t"))
                            .isEmpty();
                    assertThat(source.count("g")).isEqualTo(600);
                    source.execute("DROP TABLE g");
                }
            }
        }
    }

    /** PostgreSQL's own CSV parser is the independent reader. */
    private void assertCsvEqualsSource() throws Exception {
        db.execute("DROP TABLE IF EXISTS back", "CREATE TABLE back (LIKE t)");
        for (String file : project.files("lake/out")) {
            try (InputStream in = Files.newInputStream(project.path("lake/out/" + file))) {
                db.connection()
                        .unwrap(org.postgresql.PGConnection.class)
                        .getCopyAPI()
                        .copyIn("COPY back FROM STDIN (FORMAT csv, HEADER)", in);
            }
        }
        db.execute("UPDATE back SET bin = decode(convert_from(bin, 'UTF8'), 'hex')");
        // As text, so that -0 differs from 0.
        assertThat(db.differences("(SELECT t::text FROM t) a", "(SELECT back::text FROM back) b"))
                .isEmpty();
    }
}
