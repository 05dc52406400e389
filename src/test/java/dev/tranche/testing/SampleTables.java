package dev.tranche.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The two benchmark tables, which {@code bench/tables.sql} defines, at any size. */
public final class SampleTables {
    private SampleTables() {}

    public static void create(Postgres db, int narrowRows, int wideRows) throws IOException {
        db.execute(
                "SET tranche.narrow_rows = " + narrowRows,
                "SET tranche.wide_rows = " + wideRows,
                Files.readString(Path.of("bench/tables.sql")));
    }
}
