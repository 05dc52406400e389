package dev.tranche.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.database.oracle.OracleDialect;
import dev.tranche.database.sqlserver.SqlServerDialect;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Period;
import dev.tranche.row.Values;
import dev.tranche.row.WindowUnit;
import java.math.BigDecimal;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Oracle's and SQL Server's dialects without their servers: their SQL on H2, and their drivers' documented metadata. */
class CompatibilityModeTest {
    private static final Dialect ORACLE = new OracleDialect();
    private static final Dialect SQL_SERVER = new SqlServerDialect();

    static Session on(String mode, Dialect dialect) throws SQLException {
        String url = "jdbc:h2:mem:;MODE=" + mode;
        return new Session(
                new ConnectionConfig("db", url, Map.of(), 1, null),
                dialect,
                DriverManager.getConnection(url),
                ended -> false,
                closed -> {});
    }

    static Batch rows(List<DbColumn> columns, Object... values) {
        var vectors = columns.stream()
                .map(column -> new ColumnVector(column.type(), values.length))
                .toList();
        for (int i = 0; i < values.length; i++) {
            assertThat(Values.tryAdd(vectors.get(i % columns.size()), values[i]))
                    .isTrue();
        }
        return new Batch(vectors, values.length / columns.size());
    }

    private static DbColumn column(Dialect dialect, String name, int code, String type, int precision, int scale) {
        return new DbColumn(new Column(name, dialect.typeOf(new JdbcType(code, type, precision, scale))), type);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            oracle | 2 | NUMBER | 0 | -127 | decimal
            oracle | 2 | NUMBER | 0 | 0 | decimal
            oracle | 2 | NUMBER | 126 | -127 | decimal
            oracle | 2 | NUMBER | 12 | 4 | decimal(12,4)
            oracle | 2 | NUMBER | 2 | -1 | decimal(3,0)
            oracle | 101 | BINARY_DOUBLE | 0 | 0 | double
            oracle | 93 | DATE | 7 | 0 | timestamp(0)
            oracle | -101 | TIMESTAMP(9) WITH TIME ZONE | 0 | 9 | timestamptz(9)
            oracle | -102 | TIMESTAMP WITH LOCAL TIME ZONE | 0 | 6 | timestamptz(6)
            oracle | 2005 | CLOB | 4000 | 0 | text
            sqlserver | 3 | decimal | 30 | 14 | decimal(30,14)
            sqlserver | 2 | numeric | 3 | 0 | decimal(3,0)
            sqlserver | 3 | money | 19 | 4 | decimal(19,4)
            sqlserver | -6 | tinyint | 3 | 0 | smallint
            sqlserver | -7 | bit | 1 | 0 | boolean
            sqlserver | 93 | datetime2 | 27 | 7 | timestamp(7)
            sqlserver | -155 | datetimeoffset | 34 | 7 | timestamptz(7)
            sqlserver | -2 | timestamp | 8 | 0 | binary(8)
            sqlserver | -9 | nvarchar | 2147483647 | 0 | text
            sqlserver | 1 | uniqueidentifier | 36 | 0 | other
            """)
    void typesMapExactly(String database, int code, String name, int precision, int scale, String expected) {
        Dialect dialect = database.equals("oracle") ? ORACLE : SQL_SERVER;

        assertThat(dialect.typeOf(new JdbcType(code, name, precision, scale))).hasToString(expected);
    }

    @Test
    void oracleMergesByADateAndRejectsANumberThatItWouldRound() throws SQLException {
        List<DbColumn> columns =
                List.of(column(ORACLE, "D", 93, "DATE", 7, 0), column(ORACLE, "V", 2, "NUMBER", 0, -127));
        LocalDateTime time = LocalDateTime.of(2024, 5, 1, 10, 0);

        assertMerges(on("Oracle", ORACLE), "D DATE, V NUMBER", columns, time, time, new BigDecimal("1".repeat(41)));
    }

    @Test
    void sqlServerMergesByADatetimeAndRejectsOneThatItWouldRound() throws SQLException {
        List<DbColumn> columns =
                List.of(column(SQL_SERVER, "D", 93, "datetime", 23, 3), column(SQL_SERVER, "V", 3, "decimal", 20, 0));
        LocalDateTime time = LocalDateTime.of(2024, 5, 1, 10, 0, 0, 3_000_000);

        assertMerges(
                on("MSSQLServer", SQL_SERVER),
                "D datetime, V decimal(20,0)",
                columns,
                time,
                time.plusNanos(1_000_000),
                BigDecimal.TEN);
    }

    @Test
    void oracleMergesALobWithoutSelectingItFromDual() throws SQLException {
        List<DbColumn> columns =
                List.of(column(ORACLE, "K", 2, "NUMBER", 3, 0), column(ORACLE, "S", 2005, "CLOB", 4000, 0));
        try (Session session = on("Oracle", ORACLE)) {
            session.command("CREATE TABLE G (K NUMBER(3), S CLOB); SET QUERY_STATISTICS TRUE");
            session.command(
                    "CREATE TABLE nls_database_parameters AS SELECT 'NLS_CHARACTERSET' parameter, 'AL32UTF8' \"VALUE\"");
            session.connection().setAutoCommit(false);

            ORACLE.writer(session, new TableWriter.Spec(new TableName(null, "G"), columns, List.of("K"), null))
                    .write(rows(columns, BigDecimal.ONE, "old", BigDecimal.ONE, "x".repeat(40_000)));

            assertThat(session.query("SELECT LENGTH(S) FROM G", row -> row.getInt(1)))
                    .containsExactly(40_000);
            assertThat(session.query(
                            "SELECT sql_statement FROM information_schema.query_statistics", row -> row.getString(1)))
                    .anyMatch(sql -> sql.startsWith("UPDATE"))
                    .noneMatch(sql -> sql.contains("DUAL"));
        }
    }

    @Test
    void oracleSeesACascadeBehindASynonymOfAView() throws SQLException {
        try (Session session = on("Oracle", ORACLE)) {
            session.command("""
                    CREATE TABLE parent (p int PRIMARY KEY);
                    CREATE TABLE child (p int REFERENCES parent ON DELETE CASCADE);
                    CREATE TABLE all_dependencies (owner, name, type, referenced_owner, referenced_name, referenced_type, referenced_link_name) AS
                    VALUES ('APP', 'S', 'SYNONYM', 'APP', 'V', 'VIEW', NULL), ('APP', 'V', 'VIEW', 'PUBLIC', 'PARENT', 'TABLE', NULL),
                           ('APP', 'FAR', 'VIEW', 'PUBLIC', 'PARENT', 'TABLE', 'LINK')""");

            assertThat(ORACLE.cascadesTo(session, new TableName("APP", "S")))
                    .containsExactly(new TableName("PUBLIC", "CHILD"));
            assertThat(ORACLE.cascadesTo(session, new TableName("APP", "FAR"))).isEmpty();
        }
    }

    @Test
    void oracleRefusesToGatherStatisticsWithinALoad() throws SQLException {
        List<UserSql> after = List.of(UserSql.parse("call sys.dbms_stats.gather_table_stats(user, 'G')", Set.of()));
        try (Session session = on("Oracle", ORACLE)) {
            assertThatThrownBy(() -> ORACLE.forbidCommits(session, after))
                    .hasMessageContainingAll("DBMS_STATS", "would commit");
        }
    }

    /** A table with an identity, alias types over datetime and varchar, and the columns that the server fills. */
    static Session withSqlServersCatalog() throws SQLException {
        Session session = on("MSSQLServer", SQL_SERVER);
        session.command("""
                CREATE ALIAS OBJECT_ID AS 'int id(String name) { return 1; }';
                CREATE ALIAS COLLATIONPROPERTY AS 'int page(String collation, String property) { return 1252; }';
                CREATE ALIAS TYPE_NAME AS 'String name(int id) { return java.util.Map.of(41, "time", 56, "int", 61, "datetime",
                    106, "decimal", 129, "geometry", 167, "varchar", 189, "timestamp", 231, "nvarchar").getOrDefault(id, "alias"); }';
                CREATE SCHEMA sys;
                CREATE TABLE sys.columns (object_id, column_id, name, system_type_id, user_type_id, max_length, precision, scale,
                    is_nullable, is_identity, is_computed, generated_always_type, default_object_id, collation_name) AS VALUES
                (1, 1, 'k', 106, 106, 9, 12, 0, 0, 1, 0, 0, 0, NULL), (1, 2, 'd', 61, 257, 8, 23, 3, 1, 0, 0, 0, 9, NULL),
                (1, 3, 's', 167, 258, 5, 0, 0, 1, 0, 0, 0, 0, 'Latin1'), (1, 4, 't', 41, 41, 4, 12, 3, 1, 0, 0, 0, 0, NULL),
                (1, 5, 'n', 231, 231, 20, 0, 0, 1, 0, 1, 0, 0, NULL), (1, 6, 'm', 231, 231, -1, 0, 0, 1, 0, 0, 0, 0, NULL),
                (1, 7, 'g', 240, 129, -1, 0, 0, 1, 0, 0, 0, 0, NULL), (1, 8, 'v', 189, 189, 8, 0, 0, 0, 0, 0, 0, 0, NULL)""");
        return session;
    }

    @Test
    void sqlServersAliasTypesAreTheTypesThatTheyStandFor() throws SQLException {
        try (Session session = withSqlServersCatalog()) {
            List<DbColumn> columns = SQL_SERVER.columns(session, new TableName(null, "G"));

            assertThat(columns)
                    .map(column -> column.typeName() + " " + column.type() + " " + column.filling())
                    .containsExactly(
                            "decimal identity decimal(12,0) DEFAULT",
                            "datetime timestamp(3) DEFAULT",
                            "varchar varchar(5) NONE",
                            "time other NONE",
                            "nvarchar varchar(10) GENERATED",
                            "nvarchar text NONE",
                            "geometry binary NONE",
                            "timestamp binary(8) GENERATED");

            session.command("CREATE TABLE G (\"s\" varchar(5), \"t\" varchar(30))");
            session.connection().setAutoCommit(false);
            List<DbColumn> texts = columns.subList(2, 4);
            assertThat(SQL_SERVER
                            .writer(session, new TableWriter.Spec(new TableName(null, "G"), texts, List.of(), null))
                            .write(rows(
                                    texts,
                                    "é",
                                    "10:00:00.125",
                                    "Ł",
                                    "10:00",
                                    "a",
                                    "",
                                    "a",
                                    "2024-01-01 10:00",
                                    "a",
                                    "10:00:00.1255")))
                    .containsOnlyKeys(1, 2, 3, 4);
        }
    }

    private static void assertMerges(
            Session opened, String definition, List<DbColumn> columns, LocalDateTime key, Object... misfit)
            throws SQLException {
        try (Session session = opened) {
            session.command("CREATE TABLE G (" + definition + ")");
            session.connection().setAutoCommit(false);
            var id = new BigDecimal("9007199254740993");
            TableWriter writer = session.dialect()
                    .writer(session, new TableWriter.Spec(new TableName(null, "G"), columns, List.of("D"), null));

            assertThat(writer.write(rows(columns, key, BigDecimal.ONE, misfit[0], misfit[1], key, id)))
                    .containsOnlyKeys(1);

            var date = new DateColumn(
                    "D",
                    columns.get(0),
                    session.dialect(),
                    new WindowCalendar(
                            WindowUnit.DAY, ZoneOffset.UTC, columns.get(0).type()));
            Sql always = date.within(Period.CALENDAR);
            assertThat(always.toString())
                    .isEqualTo("D >= CAST(? AS " + columns.get(0).typeName() + ")");
            assertThat(always.binds())
                    .containsExactly(session.dialect()
                            .dateRange(columns.get(0))
                            .orElseThrow()
                            .start());
            assertThat(session.query(
                            "SELECT V FROM G WHERE " + always,
                            row -> row.getLong(1),
                            always.binds().toArray()))
                    .containsExactly(id.longValue());
            String binds = session.dialect().rowsOfBinds(session, "c", "n", DbColumn.plain(columns.subList(1, 2)), 2);
            assertThat(session.query("SELECT n FROM " + binds + " WHERE V > 5", row -> row.getInt(1), 1, 9))
                    .containsExactly(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1 | ORA-00001: unique constraint (APP.G_PK) violated | G_PK: duplicate key
            12899 | ORA-12899: value too large for column "APP"."G"."S" (actual: 4, maximum: 3) | S: is too long
            20001 | ORA-20001: closed ORA-06512: at "APP.T", line 2 | G: ORA-20001: closed
            1653 | ORA-01653: unable to extend table |
            1882 | ORA-01882: timezone region not found |
            60 | ORA-00060: deadlock detected |
            2627 | Violation of PRIMARY KEY constraint 'g_pk'. The duplicate key value is (7). | g_pk: duplicate key
            547 | The INSERT statement conflicted with the CHECK constraint "positive". | positive: violates a check constraint
            1222 | Lock request time out period exceeded. |
            """)
    void onlyErrorsAboutARowRejectIt(int code, String message, String reason) {
        Dialect dialect = message.startsWith("ORA-") ? ORACLE : SQL_SERVER;
        // Oracle's driver has a table of states, in which 1800 to 1899 count as bad dates.
        var error = new SQLException(
                message, dialect.equals(SQL_SERVER) ? "S0001" : code == 1882 ? "22008" : "72000", code);

        assertThat(
                        dialect.isAboutARow(error)
                                ? dialect.reason(error, new TableName(null, "G"))
                                        .toString()
                                : null)
                .isEqualTo(reason);
    }

    @Test
    void aTypeThatCannotBeCarriedIsRefusedByName() {
        assertThatThrownBy(() -> ORACLE.selectable(Sql.of("SCAN"), column(ORACLE, "SCAN", -13, "BFILE", 0, 0)))
                .hasMessageContainingAll("SCAN", "BFILE");
        assertThatThrownBy(() -> SQL_SERVER.selectable(Sql.of("v"), column(SQL_SERVER, "v", -156, "sql_variant", 0, 0)))
                .hasMessageContaining("sql_variant");
    }
}
