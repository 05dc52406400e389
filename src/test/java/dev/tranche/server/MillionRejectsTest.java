package dev.tranche.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Half a minute's work, so it runs only with {@code -Drejects=1000000}. */
@EnabledIfSystemProperty(named = "rejects", matches = "\\d+")
class MillionRejectsTest extends ServedTest {
    @Test
    void pagesAndSearchesAnswerAndPrintTheirTimes() {
        int rows = Integer.getInteger("rejects");
        db.execute("CREATE TABLE g (id int, qty int, note text)");
        project.job(FILES, into("append"), UNLIMITED)
                .load(
                        "a.csv",
                        IntStream.rangeClosed(1, rows)
                                .mapToObj(id -> id + ",x" + id + ",Customer " + id)
                                .collect(Collectors.joining("\n", "id,qty,note\n", "\n")))
                .succeeded();
        db.execute("VACUUM ANALYZE g_err");
        serve();
        var millis = new LinkedHashMap<String, Long>();

        for (String query : List.of(
                "",
                "offset=5000",
                "descending=true",
                "sort=values.note",
                "search=customer",
                "search=X" + (rows - 1),
                "search=" + (rows - 1))) {
            long start = System.nanoTime();
            assertThat(get(JOB + "/rejects?" + query).get("rows")).isNotEmpty();
            millis.put(query, Duration.ofNanos(System.nanoTime() - start).toMillis());
        }

        System.out.println(millis);
    }
}
