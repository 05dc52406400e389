package dev.tranche.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditTest {
    @Test
    void findsTheShiftedFeedsAmongTwoHundred(@TempDir Path folder) throws IOException {
        try (TestDatabase db = TestDatabase.h2()) {
            var project = new TestProject(folder, db);
            for (int n = 0; n < 200; n++) {
                db.execute("CREATE TABLE feed_t" + n + "_ods (id int, load_key int, amount int, memo int)");
                project.write(
                        "lake/ODS/T" + n + "/a.csv",
                        n % 2 == 0 ? "id,load_key,amount,memo\n1,2,3,4\n" : "\uFEFF\"ID\";Load_Key;amount;memo\r\n");
                project.write("lake/ODS/T" + n + "/_manifest.json", "{}");
            }
            var zipped = new ByteArrayOutputStream();
            try (var gzip = new GZIPOutputStream(zipped)) {
                gzip.write("id,amount,memo,load_key\n".getBytes(UTF_8));
            }
            project.write("lake/ODS/T17/year=2025/b.csv.gz", zipped.toByteArray());
            project.write("lake/ODS/T42/a.csv", "id|etl_key|amount|memo\n");
            project.write("lake/ODS/T99/b.csv", "1,2,3,secret\n");
            TestProject.Result all = audit(project, "feed_*_ods", "ODS/{NAME}").failed(3, "FEED_T17_ODS");
            assertThat(all.out())
                    .contains(
                            "Tables: 197 ok, 3 different, 0 without files.",
                            "FEED_T17_ODS: 1 of 2 files: ODS/T17/year=2025/b.csv.gz",
                            "LOAD_KEY is column 2 of the table, and column 4 of the files",
                            "LOAD_KEY gets amount, AMOUNT gets memo, MEMO gets load_key",
                            "etl_key is column 2 of the files, and not in the table",
                            "no header")
                    .doesNotContain("secret");
            audit(project, "public.feed_t5*_ods", "ODS/T5{name}").succeeded();
            audit(project, "feed_*_ods", "elsewhere/{name}").failed(2, "nothing was audited");
            audit(project, "none_*", "ODS").failed(2, "No table");
        }
    }

    private static TestProject.Result audit(TestProject project, String tables, String folder) {
        return project.tranche(
                "audit", "--connection", "db", "--tables", tables, "--store", "lake", "--folder", folder);
    }
}
