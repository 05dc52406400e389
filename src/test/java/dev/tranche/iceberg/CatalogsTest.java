package dev.tranche.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Lakehouse;
import dev.tranche.testing.RestCatalog;
import dev.tranche.testing.RestCatalog.Health;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CatalogsTest extends TableTest {
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "orders");
    private static final String TO_CATALOG =
            "export: [{store: lake, folder: ice, format: iceberg, catalog: main, table: shop.orders}]";

    private RestCatalog rest;
    private Catalog catalog;

    @BeforeEach
    void startCatalog(@TempDir Path folder) throws Exception {
        rest = new RestCatalog(folder);
        catalog = rest.backend();
        use("type: rest, url: \"" + rest.url() + "\", token: " + RestCatalog.TOKEN);
        project.job(TABLE_T, DAILY, TO_CATALOG, "keep: {snapshots: 1d}");
    }

    @AfterEach
    void stopCatalog() throws Exception {
        rest.close();
    }

    private void use(String settings) {
        project.configure(db, "catalogs:\n  main: {" + settings + "}\n");
    }

    @Override
    Table table() {
        return catalog.loadTable(NAME);
    }

    private void liveALife() {
        project.run().succeeded();
        assertIsTheSource("*");
        db.execute("ALTER TABLE t ADD w int, ALTER k TYPE bigint; DELETE FROM t WHERE k = 2");
        project.run().succeeded();
        assertIsTheSource("*");
        db.execute("DELETE FROM t WHERE k = 0");
        project.tranche("erase", "job", "--where", "v=v0", "--yes").succeeded();
        assertIsTheSource("*");
        db.execute("UPDATE t SET w = 1");
        project.run().succeeded();
        project.at("2999-01-01T00:00").tranche("prune").succeeded();
        assertThat(snapshots()).hasSize(1);
        assertIsTheSource("*");
    }

    @Test
    void rest() {
        liveALife();
    }

    @Test
    void jdbcOnPostgresql() {
        use("type: jdbc, " + db.settings());
        project.tranche("check", "job").succeeded();
        assertThat(db.tables()).containsExactly("t");
        try (var jdbc = new JdbcCatalog()) {
            project.run().succeeded();
            jdbc.setConf(new Configuration());
            jdbc.initialize("main", Map.of("uri", db.url(), "jdbc.user", "postgres", "warehouse", "unused"));
            catalog = jdbc;
            liveALife();
        }
    }

    @Test
    void aCatalogThatIsDownOrRefusesTheTokenChangesNothing() throws Exception {
        project.run().succeeded();
        List<String> files = project.files("lake");
        db.execute("DELETE FROM t WHERE k = 0");

        use("type: rest, url: \"" + rest.url() + "\", token: a-wrong-token");
        assertThat(project.run().failed(2, "catalog main").err()).doesNotContain("a-wrong-token");
        int closed;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closed = free.getLocalPort();
        }
        use("type: rest, url: \"http://127.0.0.1:" + closed + "\"");
        project.run().failed(1, "shop.orders in catalog main", "refused");
        use("type: jdbc, url: \"jdbc:postgresql://127.0.0.1:" + closed + "/none\"");
        project.run().failed(1, "catalog main");

        assertThat(project.files("lake")).isEqualTo(files);
    }

    @Test
    void aCommitWhoseReplyIsLostIsFoundAndNotMadeTwice() {
        project.run().succeeded();
        db.execute("UPDATE t SET v = 'new'");
        rest.set(Health.LOSES_A_REPLY);
        project.run().succeeded();

        assertThat(snapshots()).hasSize(2);
        assertIsTheSource("*");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOSES_A_REPLY_AND_GOES_DOWN", "GOES_DOWN_BEFORE_A_COMMIT"})
    void aCommitWithAnUnknownOutcomeDeletesNothingAndTheNextRunSettlesIt(Health fault) {
        project.run().succeeded();
        db.execute("UPDATE t SET v = 'new'");
        rest.set(fault);

        assertThat(project.run().failed(1, "may have this commit").windows()).containsExactly(0L, 0L, 0L, 4L);
        assertThat(project.files("lake/ice/data")).hasSize(6);
        assertThat(rows("v").get(0)).isEqualTo(fault == Health.GOES_DOWN_BEFORE_A_COMMIT ? "v0" : "new");

        rest.set(Health.UP);
        project.run().succeeded();
        assertThat(snapshots()).hasSize(2);
        assertThat(project.files("lake/ice/data")).hasSize(6);
        assertIsTheSource("*");
    }

    @Test
    void aCommitThatMeetsAnotherEnginesIsMadeAgainUnlessThatChangedRows() {
        project.run().succeeded();
        db.execute("UPDATE t SET v = 'new' WHERE k = 0");
        rest.beforeNextCommit(
                () -> table().rewriteManifests().clusterBy(file -> 0).commit());
        project.run().succeeded();
        assertIsTheSource("*");
        assertThat(project.files("lake/ice/data")).hasSize(4);

        db.execute("UPDATE t SET v = 'newer' WHERE k = 0");
        rest.beforeNextCommit(() ->
                table().newDelete().deleteFromRowFilter(Expressions.isNull("d")).commit());
        project.run().failed(3, "changed by something other than its job");
    }

    @Test
    void aTableThatLiesElsewhereIsNeverTaken() {
        project.job(TABLE_T, DAILY, TO_ICEBERG.replace("ice,", "plain,")).run().succeeded();
        ((SupportsNamespaces) catalog).createNamespace(Namespace.of("shop"));
        catalog.createTable(NAME, Lakehouse.inFolder(project.path("lake/plain")).schema());

        project.job(TABLE_T, DAILY, TO_CATALOG).run("--adopt").failed(3, "another job's or tool's");
        assertThat(table().currentSnapshot()).isNull();

        project.job(TABLE_T, DAILY, TO_CATALOG.replace("ice,", "plain,").replace("orders", "other"));
        assertRefused("there is no shop.other in catalog main");
    }
}
