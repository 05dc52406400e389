package dev.tranche.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.PyIceberg;
import dev.tranche.testing.S3Server;
import dev.tranche.testing.Spark;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.Trino;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Other engines read every type from a folder, from a bucket, and from a bucket through a catalog, as the source changes. */
@Timeout(600)
class ReadersTest extends PostgresProjectTest {
    private static final DateTimeFormatter MICROS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

    private final S3Server s3 = S3Server.shared();
    private final String bucket = s3.newBucket();
    private PyIceberg python;
    private Trino trino;
    private int registered;

    @Test
    void readEveryTypeAsTheSourceHasIt(@TempDir Path folder) throws IOException, SQLException {
        Spark spark = Spark.withIceberg();
        Files.writeString(
                Files.createDirectories(folder.resolve("etc/catalog")).resolve("iceberg.properties"),
                "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\niceberg.register-table-procedure.enabled=true\nhive.metastore.catalog.dir="
                        + folder.resolve("iceberg").toUri() + "\n");
        try (var pyIceberg = new PyIceberg(folder);
                Trino server = Trino.start(folder)) {
            python = pyIceberg;
            trino = server;
            trino.execute("CREATE SCHEMA iceberg.lake");
            createSource();

            runAndRead("a first run", "", "SELECT 1");
            assertThat(python.scan(
                                    project.path("lake/shop/ice").toString(),
                                    "d >= '2025-02-01' AND d < '2025-03-01'",
                                    Map.of())
                            .files())
                    .isEqualTo(1);
            runAndRead("a changed window", "", "UPDATE t SET words = 'changed', big = big - 1 WHERE k = 11");
            runAndRead("an emptied window", "", "DELETE FROM t WHERE d = '2025-01-29'");

            // From here on the runs leave January alone, so its files show how older ones are read.
            runAndRead(
                    "an added column",
                    "",
                    "ALTER TABLE t ADD added text; UPDATE t SET added = 'new' WHERE d >= '2025-02-01'");
            runAndRead("a dropped column", "", "ALTER TABLE t DROP small");
            runAndRead("wider types", "", """
                    ALTER TABLE t ALTER n TYPE bigint, ALTER single TYPE float8, ALTER d9 TYPE numeric(15, 2), ALTER d18 TYPE numeric(30, 4);
                    UPDATE t SET n = 5000000000, d9 = 1234567890123.45, d18 = 1e25 WHERE d = '2025-02-02'""");
            String renamed = "columns: {remark: {was: words}}";
            runAndRead("a renamed column", renamed, "ALTER TABLE t RENAME words TO remark");

            db.execute("UPDATE t SET n = 0 WHERE d = '2025-01-28'");
            project.run("--from", "2025-01-28", "--to", "2025-01-29").succeeded();
            compact(spark, folder);
            assertThat(project.files("lake/shop/ice/data")).anyMatch(file -> file.startsWith("tranche_month="));
            runAndRead(
                    "a compaction and a run",
                    renamed,
                    "DELETE FROM t WHERE k IN (1, 15); INSERT INTO t (k, d) VALUES (99, '2025-02-03')");

            db.execute("DELETE FROM t WHERE k = 21");
            project.tranche("erase", "job", "--where", "k=21", "--yes").succeeded();
            read("an erasure");
        }
    }

    private void createSource() {
        db.execute("""
                CREATE TABLE t (k int, d date, flag boolean, small smallint, n int, big bigint, d9 numeric(9, 2), d18 numeric(18, 4), d38 numeric(38, 10),
                  single real, twice float8, wall timestamp, instant timestamptz, words text, id uuid, doc jsonb, bytes bytea, "odd name" int);
                INSERT INTO t (k) VALUES (0);
                INSERT INTO t VALUES
                  (1, '2025-02-01', false, -32768, -2147483648, -9223372036854775808, -9999999.99, -99999999999999.9999, -9999999999999999999999999999.9999999999,
                   '-Infinity', 'NaN', '1582-10-10 01:02:03.000004', '1969-12-31 23:59:59.999999+00', '', NULL, '[]', '', 0),
                  (2, '1969-07-20', true, 32767, 2147483647, 9223372036854775807, 9999999.99, 99999999999999.9999, 9999999999999999999999999999.9999999999,
                   'NaN', 1.7976931348623157e308, '9999-12-31 23:59:59.999999', '2025-03-30 01:30+00', repeat('é😀', 40), NULL, '{"a": 1}', '\\x00ff', 1);
                INSERT INTO t SELECT k, date '2025-01-27' + k % 10, k % 2 = 0, k, k, k * 1000000007::bigint, k / 7.0, -k / 7.0, k / 7.0, k / 7.0, k / 7.0,
                  timestamp '2025-03-09 02:30' + k * interval '1.000001 s', timestamptz '2025-11-02 08:30+00' + k * interval '1 min', 'row ' || k,
                  md5(k::text)::uuid, to_jsonb(k), sha256(k::text::bytea), k FROM generate_series(10, 59) k""");
        project.configure(db, """
                  data: {url: "s3://%s", endpoint: "%s", access-key: %s, secret-key: %s}
                catalogs:
                  main: {type: jdbc, %s}
                """.formatted(bucket, s3.endpoint(), s3.accessKey(), s3.secretKey(), db.settings()));
    }

    private void runAndRead(String after, String columns, String change) throws IOException, SQLException {
        db.execute(change);
        project.job(
                        TABLE_T,
                        "window: {column: d, every: day" + (registered < 3 ? "" : ", from: 2025-02-01") + "}",
                        columns,
                        """
                export:
                  - {store: lake, folder: shop/ice, format: iceberg}
                  - {store: data, folder: ice, format: iceberg, compression: zstd}
                  - {store: data, folder: listed, format: iceberg, catalog: main, table: shop.listed}""")
                .run()
                .succeeded();
        read(after);
    }

    private void read(String after) throws IOException, SQLException {
        List<String> source = rows(db, "SELECT * FROM t");
        String local = project.path("lake/shop/ice").toString();
        Map<String, String> access = Map.of(
                "s3.endpoint",
                s3.endpoint().toString(),
                "s3.region",
                S3Server.REGION,
                "s3.access-key-id",
                s3.accessKey(),
                "s3.secret-access-key",
                s3.secretKey());
        for (String location : List.of(
                local,
                "s3://" + bucket + "/ice",
                db.rows("SELECT metadata_location FROM iceberg_tables").get(0))) {
            assertThat(python.scan(location, "true", access).rows())
                    .as("PyIceberg on %s after %s", location, after)
                    .containsExactlyInAnyOrderElementsOf(source);
        }
        String name = "t" + ++registered;
        trino.execute("CALL iceberg.system.register_table('lake', '" + name + "', 'file://" + local + "', 'v"
                + project.read("lake/shop/ice/metadata/version-hint.text") + ".metadata.json')");
        assertThat(rows(trino, "SELECT * FROM iceberg.lake." + name))
                .as("Trino after %s", after)
                .containsExactlyInAnyOrderElementsOf(source);
        // Bounds that were wrong would have it skip the files of these rows.
        assertThat(trino.count("iceberg.lake." + name + " WHERE d9 < -9999999"))
                .isEqualTo(db.count("t WHERE d9 < -9999999"));
        for (String filter : List.of(
                "big > 59000000000",
                "twice > 100.0 AND k = 2",
                "instant < '1970-01-01T00:00:00+00:00'",
                "d38 < -1.0000000000",
                "d18 > 99999999999999.0000")) {
            assertThat(python.scan(local, filter, Map.of()).rows()).as(filter).hasSize((int)
                    db.count("t WHERE " + filter));
        }
        project.tranche("verify", "job").succeeded();
    }

    private void compact(Spark spark, Path folder) throws IOException {
        var statements = new ArrayList<String>();
        Stream.of(
                        "folder=org.apache.iceberg.spark.SparkCatalog",
                        "folder.type=hadoop",
                        "folder.warehouse=" + project.path("lake"),
                        "main=org.apache.iceberg.spark.SparkCatalog",
                        "main.type=jdbc",
                        "main.uri=" + db.url(),
                        "main.jdbc.user=postgres",
                        "main.warehouse=s3://" + bucket,
                        "main.io-impl=org.apache.iceberg.aws.s3.S3FileIO",
                        "main.s3.endpoint=" + s3.endpoint(),
                        "main.s3.path-style-access=true",
                        "main.client.region=" + S3Server.REGION,
                        "main.s3.access-key-id=" + s3.accessKey(),
                        "main.s3.secret-access-key=" + s3.secretKey())
                .forEach(setting -> statements.add("SET `spark.sql.catalog." + setting.replaceFirst("=", "`=")));
        statements.add(
                "CALL folder.system.rewrite_data_files(table => 'shop.ice', options => map('rewrite-all', 'true'))");
        statements.add(
                "CALL main.system.rewrite_data_files(table => 'shop.listed', options => map('rewrite-all', 'true'))");
        spark.run(Files.createDirectories(folder.resolve("spark")), statements);
        assertThat(s3.client()
                        .listObjectsV2(list -> list.bucket(bucket).prefix("listed/data/tranche_month="))
                        .contents())
                .isNotEmpty();
    }

    /** Spelled as {@code read.py} spells them. */
    private static List<String> rows(TestDatabase database, String select) throws SQLException {
        try (Statement statement = database.connection().createStatement();
                ResultSet result = statement.executeQuery(select)) {
            var rows = new ArrayList<String>();
            while (result.next()) {
                var row = new StringJoiner(" | ");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getMetaData().getColumnName(i) + "="
                            + (result.getString(i) == null ? "NULL" : spelled(result, i)));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }

    private static String spelled(ResultSet row, int i) throws SQLException {
        return switch (row.getMetaData().getColumnTypeName(i)) {
            case "bool" -> String.valueOf(row.getBoolean(i));
            case "float4", "real" -> bits(row.getFloat(i));
            case "float8", "double" -> bits(row.getDouble(i));
            case "bytea", "varbinary" -> HexFormat.of().formatHex(row.getBytes(i));
            case "timestamp" -> MICROS.format(row.getObject(i, LocalDateTime.class));
            case "timestamptz" -> MICROS.format(row.getObject(i, OffsetDateTime.class)) + " UTC";
            default -> row.getString(i);
        };
    }

    private static String bits(double value) {
        return Double.isNaN(value) ? "NaN" : HexFormat.of().toHexDigits(Double.doubleToLongBits(value));
    }
}
