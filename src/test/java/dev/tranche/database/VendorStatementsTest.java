package dev.tranche.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.Environment;
import dev.tranche.config.Job;
import dev.tranche.config.Project;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.database.oracle.OracleDialect;
import dev.tranche.database.sqlserver.SqlServerDialect;
import dev.tranche.problem.Secrets;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.TestProject;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Oracle and SQL Server are asked, with H2 holding tables in the shape of their catalogs. */
class VendorStatementsTest {
    private static final Dialect ORACLE = new OracleDialect();
    private static final Dialect SQL_SERVER = new SqlServerDialect();

    @TempDir
    Path folder;

    /** The user APP, a public synonym S for a private one of HR for its table "A-B", and a loop of synonyms. */
    private static Session withOraclesCatalog() throws SQLException {
        Session session = CompatibilityModeTest.on("Oracle", ORACLE);
        session.command("""
                CREATE SCHEMA app; CREATE SCHEMA hr; SET SCHEMA app;
                CREATE TABLE hr."A-B" (k int PRIMARY KEY, up int CONSTRAINT to_itself REFERENCES hr."A-B");
                CREATE TABLE all_objects (owner, object_name, object_type) AS VALUES ('HR', 'A-B', 'TABLE');
                CREATE TABLE all_tables (owner, table_name) AS VALUES ('HR', 'A-B');
                CREATE TABLE all_ind_columns (table_owner, table_name, column_name, column_position)
                AS VALUES ('HR', 'A-B', 'K', 1), ('HR', 'A-B', 'UP', 2);
                CREATE TABLE all_synonyms (owner, synonym_name, table_owner, table_name, db_link)
                AS VALUES ('PUBLIC', 'S', 'HR', 'OWN', NULL), ('HR', 'OWN', 'HR', 'A-B', NULL),
                          ('APP', 'X', 'APP', 'Y', NULL), ('APP', 'Y', 'APP', 'X', NULL), ('APP', 'FAR', 'HR', 'A-B', 'LINK');
                CREATE TABLE all_tab_cols (owner, table_name, column_id, column_name, data_type, data_precision, data_scale,
                  char_length, data_length, nullable, default_length, virtual_column, hidden_column)
                AS VALUES ('HR', 'A-B', 1, 'K', 'NUMBER', 9, 2, 0, 22, 'N', 1, 'NO', 'NO')""");
        return session;
    }

    @Test
    void aSynonymHasItsTablesColumnsKeysAndIndexes() throws SQLException {
        try (Session session = withOraclesCatalog()) {
            TableName synonym = new Catalog(session).require(TableName.parse("s"));

            assertThat(synonym).isEqualTo(new TableName(null, "S"));
            assertThat(ORACLE.columns(session, synonym))
                    .map(column -> column.type() + " " + column.filling())
                    .containsExactly("decimal(9,2) DEFAULT");
            assertThat(ORACLE.primaryKey(session, synonym)).containsExactly("K");
            assertThat(ORACLE.keysToItself(session, synonym)).containsExactly("TO_ITSELF");
            assertThat(ORACLE.leadsAnIndex(session, synonym, "K")).isTrue();
            assertThat(ORACLE.leadsAnIndex(session, synonym, "UP")).isFalse();
            assertThat(ORACLE.primaryKey(session, new TableName("APP", "X"))).isEmpty();
            assertThat(ORACLE.primaryKey(session, new TableName("APP", "FAR"))).isEmpty();
        }
    }

    /** The ids are JA16SJIS and CL8ISO8859P5, whose tables the driver has only with orai18n. */
    @ParameterizedTest
    @CsvSource({"832, 日本語, 한", "832, 日本語, ¢", "35, Жук, é"})
    void textIsJudgedByOraclesOwnCharacterSets(int id, String kept, String changed) throws SQLException {
        List<DbColumn> columns = List.of(new DbColumn(new Column("S", ColumnType.text(9)), "VARCHAR2"));
        try (Session session = CompatibilityModeTest.on("Oracle", ORACLE)) {
            session.command(
                    "CREATE TABLE G (S VARCHAR2(9)); CREATE ALIAS NLS_CHARSET_ID FOR 'java.lang.Integer.parseInt(java.lang.String)';"
                            + " CREATE TABLE nls_database_parameters AS SELECT 'NLS_CHARACTERSET' parameter, '" + id
                            + "' \"VALUE\"");
            session.connection().setAutoCommit(false);

            assertThat(ORACLE.writer(session, new TableWriter.Spec(new TableName(null, "G"), columns, List.of(), null))
                            .write(CompatibilityModeTest.rows(columns, kept, changed)))
                    .containsOnlyKeys(1);
        }
    }

    private SourceQuery source(Session session, String source) {
        new TestProject(folder, TestDatabase.h2())
                .job("source: {connection: db, " + source + "}", DialectContract.TO_CSV);
        Job job = new Project(folder, new Environment(Map.of(), new Secrets())).job("job");
        return new SourceQuery(session, job, job.database().orElseThrow(), name -> Optional.empty());
    }

    @Test
    void aTableBehindALinkIsASource() throws SQLException {
        try (Session session = withOraclesCatalog()) {
            assertThat(source(session, "table: 'hr.\"emp@prod.example\"'").select(Sql.of("1"), null, List.of()))
                    .hasToString("SELECT 1 FROM (SELECT * FROM \"HR\".\"EMP\"@\"PROD.EXAMPLE\") source");
        }
    }

    @Test
    void lobsAreBoundLastAndKeepTheirValues() throws SQLException {
        List<DbColumn> columns = List.of(
                new DbColumn(new Column("L", ColumnType.BINARY), "BLOB"),
                new DbColumn(new Column("R", ColumnType.binary(9)), "RAW"));
        try (Session session = CompatibilityModeTest.on("Oracle", ORACLE)) {
            session.command("CREATE TABLE G (L BLOB, R RAW(9)); SET QUERY_STATISTICS TRUE");
            session.connection().setAutoCommit(false);

            ORACLE.writer(session, new TableWriter.Spec(new TableName(null, "G"), columns, List.of(), null))
                    .write(CompatibilityModeTest.rows(columns, new byte[5], new byte[2]));

            assertThat(session.query("SELECT LENGTH(L) || ' ' || LENGTH(R) FROM G", row -> row.getString(1)))
                    .containsExactly("5 2");
            assertThat(session.query(
                            "SELECT sql_statement FROM information_schema.query_statistics", row -> row.getString(1)))
                    .contains("INSERT INTO \"G\" (\"R\", \"L\") VALUES (?, ?)");
        }
    }

    @Test
    @Timeout(30)
    void aWriteThatOracleDoesNotTakeEndsWithItsConnection() {
        var aborted = new CompletableFuture<Boolean>();
        var connection = (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) ->
                        method.getName().equals("abort") ? (Object) aborted.complete(true) : (Object) 50);
        var session = new Session(null, ORACLE, connection, ended -> false, closed -> {});

        assertThatThrownBy(() -> ORACLE.send(session, () -> {
                    throw new SQLException("aborted: " + aborted.join());
                }))
                .hasMessage("aborted: true");
    }

    @Test
    void sqlServerGetsAQuerysWithClauseFirst() throws SQLException {
        String with = "/* select */ WITH a AS (SELECT 1 k, 'select (' s), b AS (SELECT * FROM a) ";
        try (Session session = CompatibilityModeTest.on("MSSQLServer", SQL_SERVER)) {
            SourceQuery query = source(session, "query: \"" + with + "SELECT k FROM b UNION ALL SELECT 2\"");
            Sql sum = query.select(Sql.of("SUM(k)"), null, List.of());

            assertThat(sum).hasToString(with + "SELECT SUM(k) FROM (SELECT k FROM b UNION ALL SELECT 2) source");
            assertThat(session.totals(sum).get(0)).isEqualByComparingTo("3");
            assertThat(session.describe(query.probe())).hasSize(1);
        }
    }

    @Test
    void eachHalfOfAQueryKeepsItsParameters() {
        Set<String> known = Set.of("a", "b");

        assertThat(UserSql.parse("with [select] as (select :a x) select x from [select] where x < :b", known)
                        .withAndSelect()
                        .orElseThrow())
                .map(UserSql::toString)
                .containsExactly("with [select] as (select :a x)", "select x from [select] where x < :b");
        assertThat(UserSql.parse("select 1 from t with (nolock) union select 2", known)
                        .withAndSelect())
                .isEmpty();
    }

    @Test
    void aVarcharKeyUnderASqlCollationIsComparedAsVarchar() throws SQLException {
        try (Session session = CompatibilityModeTest.withSqlServersCatalog()) {
            DbColumn windows =
                    SQL_SERVER.columns(session, new TableName(null, "G")).get(2);
            session.command("UPDATE sys.columns SET collation_name = 'SQL_L1' WHERE name = 's'");
            DbColumn older =
                    SQL_SERVER.columns(session, new TableName(null, "G")).get(2);

            assertThat(SQL_SERVER.equalsText("s", "?", windows)).isEqualTo("s = ?");
            assertThat(SQL_SERVER.equalsText("s", "?", older)).isEqualTo("s = CAST(? COLLATE SQL_L1 AS varchar(8000))");
            assertThat(SQL_SERVER.equalsText("s", "v", older)).endsWith("varchar(8000)) AND s = v");
        }
    }
}
