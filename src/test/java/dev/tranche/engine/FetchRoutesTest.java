package dev.tranche.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.store.Sighting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FetchRoutesTest extends RoutesTestSupport {
    @BeforeEach
    void deliver() throws IOException {
        db.execute("CREATE TABLE g (k int)");
        project.job("source: {store: lake, files: '*.csv'}", "load: {connection: db, table: g, mode: append}");
        Files.setLastModifiedTime(project.write("lake/a.csv", "k\n1\n"), FileTime.fromMillis(1000));
        Files.setLastModifiedTime(project.write("lake/b.csv", "k\n2\n"), FileTime.fromMillis(2000));
    }

    @Test
    void aFailedDownloadStartsOverFromTheListingAndTheLoadRunsOnce() throws Exception {
        var asked = new ArrayList<String>();
        before("try-fetch", "download", exchange -> {
            asked.add(exchange.getMessage().getBody(Sighting.class).file().key());
            if (asked.equals(List.of("a.csv", "b.csv"))) {
                throw new OperationFailedException("The connection was lost.");
            }
        });
        var loads = watch("load");
        assertThat(run().rows().written()).isEqualTo(2);
        assertThat(asked).containsExactly("a.csv", "b.csv", "a.csv", "b.csv");
        assertThat(loads.getReceivedCounter()).isOne();
        assertThat(run().rows().read()).isZero();
        assertThat(asked).hasSize(4);
    }
}
