package dev.tranche.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Oracle's and SQL Server's dialects without their servers: their SQL on H2, and their drivers' documented metadata. */
class CompatibilityModeTest {
    private static final Dialect ORACLE = new OracleDialect();
    private static final Dialect SQL_SERVER = new SqlServerDialect();

    private static Session on(String mode, Dialect dialect) throws SQLException {
        String url = "jdbc:h2:mem:;MODE=" + mode;
        return new Session(
                new ConnectionConfig("db", url, Map.of(), 1, null),
                dialect,
                DriverManager.getConnection(url),
                closed -> {});
    }

    private static Batch rows(List<DbColumn> columns, Object... values) {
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
            60 | ORA-00060: deadlock detected |
            2627 | Violation of PRIMARY KEY constraint 'g_pk'. The duplicate key value is (7). | g_pk: duplicate key
            547 | The INSERT statement conflicted with the CHECK constraint "positive". | positive: violates a check constraint
            1222 | Lock request time out period exceeded. |
            """)
    void onlyErrorsAboutARowRejectIt(int code, String message, String reason) {
        Dialect dialect = message.startsWith("ORA-") ? ORACLE : SQL_SERVER;
        var error = new SQLException(message, message.startsWith("ORA-") ? "72000" : "S0001", code);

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
