package dev.tranche.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Feeds;
import dev.tranche.testing.PostgresProjectTest;
import org.junit.jupiter.api.Test;

class UntidyFeedsTest extends PostgresProjectTest {
    @Test
    void aLastSeparatorDoesNotShiftTheFieldsOfAFileWithNoHeader() {
        db.execute("CREATE TABLE g (id serial, qty int, price int)");
        project.job("source: {files: '*.csv', csv: {header: false}}", into("append"));
        project.load("a.csv", "5,10,\n6,11,\n").failed(3, "source.csv.columns");
        project.load("a.csv", "5,10\n6,11\n").succeeded();
        assertThat(db.rows("SELECT qty, price FROM g")).containsExactly("5|10", "6|11");
    }

    @Test
    void aJsonStringStaysAStringInAJsonColumn() {
        db.execute("CREATE TABLE g (k int, j jsonb)");
        project.job("source: {files: '*.jsonl'}", into("append"));
        project.load("a.jsonl", "{\"k\":1,\"j\":\"é\\\"c\"}\n{\"j\": \"null\" ,\"k\":2}\n{\"k\":3,\"j\":[1]}\n")
                .succeeded();
        assertThat(db.rows("SELECT j FROM g ORDER BY k")).containsExactly("\"é\\\"c\"", "\"null\"", "[1]");
    }

    @Test
    void aSheetWithNoHeaderKeepsItsZerosAndItsErrorsAreNotReplayed() {
        db.execute("CREATE TABLE g (k int, zip text)");
        project.job("source: {files: '*.xlsx', csv: {header: false}}", into("append"), UNLIMITED);
        project.write("inbox/job/a.xlsx", Feeds.workbook(book -> {
            var sheet = book.newWorksheet("data");
            sheet.value(0, 0, 1);
            sheet.value(0, 1, 123);
            sheet.style(0, 1).format("00000").set();
            sheet.value(1, 0, 2);
            sheet.formula(1, 1, "NA()");
        }));
        assertThat(project.run().succeeded().rows()).containsExactly(2L, 1L, 1L);
        project.tranche("replay", "job");
        assertThat(db.rows("SELECT * FROM g")).containsExactly("1|00123");
    }

    @Test
    void aNewMaskOrKeyDoesNotDoubleTheRowsOfAMerge() {
        db.execute("CREATE TABLE g (email text PRIMARY KEY, v int)");
        String files = "source: {files: '*.csv'}";
        project.job(files, into("merge")).load("a.csv", "email,v\na,1\n").succeeded();
        project.job(files, into("merge"), "columns: {email: {mask: hmac, key: first}}");
        project.load("a.csv", "email,v\na,2\n").failed(3, "another mask");
        db.execute("DELETE FROM g");
        project.load("a.csv", "email,v\na,2\n").succeeded();
        project.load("a.csv", "email,v\na,3\n").succeeded();
        project.job(files, into("merge"), "columns: {email: {mask: hmac, key: second}}");
        project.load("a.csv", "email,v\na,4\n").failed(3, "another mask");
        assertThat(db.rows("SELECT v FROM g")).containsExactly("3");
    }
}
