package dev.tranche.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs after the first read only February, so January shows what older files come to. */
class EvolutionTest extends TableTest {
    private static final String FEBRUARY = "window: {column: d, every: day, from: 2025-02-01}";

    @BeforeEach
    void publish() {
        project.run().succeeded();
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG);
    }

    @Test
    void columnsComeAndGoAndANameThatReturnsIsANewColumn() {
        db.execute("ALTER TABLE t ADD w int DEFAULT 1");
        assertThat(project.run().succeeded().err()).contains("w is new");
        assertThat(rows("w")).containsExactly("NULL", "NULL", "NULL", "NULL", "1", "1", "1");

        db.execute("ALTER TABLE t DROP v");
        assertThat(project.run().succeeded().err()).contains("v is dropped");
        db.execute("ALTER TABLE t ADD v text DEFAULT 'again'");
        project.run().succeeded();
        assertThat(rows("v")).containsExactly("NULL", "NULL", "NULL", "NULL", "again", "again", "again");
    }

    @Test
    void aWiderTypeAlsoServesTheRowsThatShareAFileWithAChangedWindow() {
        db.execute(
                "ALTER TABLE t ALTER k TYPE bigint, ALTER v TYPE varchar(9); UPDATE t SET k = 5000000000 WHERE k = 0");
        project.run("--from", "2025-01-30", "--to", "2025-01-31").succeeded();
        assertIsTheSource("*");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "numeric(12, 2)", "float8"})
    void otherTypeChangesAreRefusedUntilTheJobKeepsTheType(String type) {
        db.execute("ALTER TABLE t ALTER k TYPE " + type);
        assertRefused("k was integer", "columns: {k: {type: \"integer\"}}");
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG, "columns: {k: {type: integer}}")
                .run()
                .succeeded();
        assertThat(rows("k")).hasSize(7);
    }

    @Test
    void theJobRenamesAColumn() {
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG, "columns: {note: v, day: d}")
                .run()
                .succeeded();
        assertThat(rows("day, note")).isEqualTo(db.rows("SELECT d, v FROM t ORDER BY k"));
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG).run().succeeded();
        assertIsTheSource("k, d, v");
    }

    @Test
    void theSourceRenamesAColumnAndTheJobMustSaySo() {
        db.execute("ALTER TABLE t RENAME v TO note");
        assertRefused("loses v and gains note", "{note: {was: v}}");
        project.run("--force").failed(3, "may be a renaming");

        db.execute("ALTER TABLE t RENAME d TO day");
        project.job(
                TABLE_T,
                FEBRUARY.replace("column: d", "column: day"),
                TO_ICEBERG,
                "columns: {note: {was: v}, day: {was: d}}");
        project.run().succeeded();
        project.run().succeeded();
        assertIsTheSource("k, day, note");
    }

    @Test
    void theJobMayKeepTheOldNameOrSayThatTheColumnIsNew() {
        db.execute("ALTER TABLE t RENAME v TO note");
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG, "columns: {v: note}").run().succeeded();
        assertThat(rows("v")).startsWith("v0");

        db.execute("ALTER TABLE t DROP note, ADD w int DEFAULT 1");
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG, "columns: {w: {was: null}}")
                .run()
                .succeeded();
        assertThat(rows("*")).startsWith("0|2025-01-30|NULL");
    }

    @Test
    void aColumnThatTheJobLeavesOutIsNoRenaming() {
        db.execute("ALTER TABLE t ADD w int");
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG, "ignore: [v]").run().succeeded();
        assertIsTheSource("k, d, w");
    }

    @Test
    void theColumnThatPartitionsTheTableStays() {
        db.execute("ALTER TABLE t ALTER d TYPE timestamp");
        project.run("--rebuild").failed(3, "is partitioned by d");
        assertThat(snapshots()).hasSize(1);
    }

    @Test
    void aNameThatARenamingFreesMayBeTakenAtOnce() {
        db.execute("ALTER TABLE t RENAME v TO note; ALTER TABLE t ADD v text DEFAULT 'new'");
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG, "columns: {note: {was: v}}")
                .run()
                .succeeded();
        project.run().succeeded();
        assertThat(rows("note, v")).startsWith("v0|NULL");
    }

    @Test
    void aSecondCopyOfAColumnIsNoRenaming() {
        project.job(TABLE_T, FEBRUARY, TO_ICEBERG, "columns: {v: v, twin: v}")
                .run()
                .succeeded();
        assertThat(rows("v, twin")).startsWith("v0|NULL");
    }
}
