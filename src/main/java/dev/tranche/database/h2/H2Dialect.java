package dev.tranche.database.h2;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Dialect;
import dev.tranche.database.ImplicitCommits;
import dev.tranche.database.JdbcType;
import dev.tranche.database.JdbcWriter;
import dev.tranche.database.KeySequence;
import dev.tranche.database.Refusals;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import dev.tranche.database.TableWriter;
import dev.tranche.database.ValueCheck;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Reject;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public final class H2Dialect implements Dialect {
    private static final Pattern RELATIVE_FILE = Pattern.compile("^jdbc:h2:(?:file:)?(\\.\\.?/)");

    private static final Pattern CULPRIT =
            Pattern.compile("violation: \"(?:\\w+\\.)?(\\w+)|^Value too long for column \"(\\w+)");

    @Override
    public Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        String inProject = "jdbc:h2:file:" + Matcher.quoteReplacement(projectFolder.toString()) + "/$1";
        return driver.connect(RELATIVE_FILE.matcher(config.url()).replaceFirst(inProject), properties);
    }

    @Override
    public ColumnType typeOf(JdbcType type) {
        return switch (type.name()) {
            case "DECFLOAT" -> ColumnType.ANY_DECIMAL;
            case "UUID" -> ColumnType.OTHER;
            case "TINYINT" -> ColumnType.integer(8);
            case "REAL" -> ColumnType.FLOAT;
            default -> type.standardMapping();
        };
    }

    @Override
    public String typeName(ColumnType type) {
        if (type.isTextual() && type.size() == 0) {
            return "CHARACTER VARYING";
        }
        return type.kind() == ColumnType.Kind.BINARY ? "BINARY VARYING" : Dialect.super.typeName(type);
    }

    @Override
    public void beginReading(Session session, ZoneId zone) throws SQLException {
        setZone(session, zone);
        // Otherwise H2 builds the whole result before it gives the first row.
        session.update("SET LAZY_QUERY_EXECUTION TRUE");
        Dialect.super.beginReading(session, zone);
    }

    @Override
    public Optional<String> hashOf(String value) {
        return Optional.of("ORA_HASH(" + value + ")");
    }

    @Override
    public Snapshots snapshots() {
        return (session, zone, subject) -> {
            // H2 shows an administrator who is writing, though not since when. Others see only their own session.
            Optional<Duration> oldest = Snapshots.oldestTransaction(
                    session,
                    "SELECT CASE WHEN EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.SESSIONS WHERE CONTAINS_UNCOMMITTED) THEN -1"
                            + " WHEN (SELECT IS_ADMIN FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER) THEN 0 ELSE -1 END");
            session.command("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT");
            beginReading(session, zone);
            return Snapshots.Taken.alone(oldest);
        };
    }

    @Override
    public boolean takesSessionZone() {
        return true;
    }

    @Override
    public List<KeySequence> keySequences(Session session, TableName table) throws SQLException {
        return H2Identities.of(session, table);
    }

    @Override
    public void beginWriting(Session session, ZoneId zone) throws SQLException {
        setZone(session, zone);
        Dialect.super.beginWriting(session, zone);
    }

    @Override
    public void setZone(Session session, ZoneId zone) throws SQLException {
        session.update("SET TIME ZONE '" + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId()) + "'");
    }

    /** Under a condition, MIN reads the whole range, and would do so again for each window. */
    @Override
    public Sql earliest(String column, Function<String, Sql> select) {
        return select.apply(column).add(" ORDER BY " + column + " FETCH FIRST ROW ONLY");
    }

    /** Plain text put into a JSON column would become one JSON string. */
    @Override
    public String insertStatement(Session session, TableWriter.Spec spec) {
        return "INSERT INTO " + session.quote(spec.table()) + " ("
                + session.list(DbColumn.names(spec.columns()), "%s", ", ") + ") OVERRIDING SYSTEM VALUE VALUES "
                + binds(spec);
    }

    @Override
    public String mergeStatement(Session session, TableWriter.Spec spec) {
        String row =
                "(VALUES " + binds(spec) + ") s (" + session.list(DbColumn.names(spec.columns()), "%s", ", ") + ")";
        return JdbcWriter.mergeStatement(session, spec, row, " OVERRIDING SYSTEM VALUE");
    }

    private String binds(TableWriter.Spec spec) {
        return spec.columns().stream().map(H2Dialect::bind).collect(joining(", ", "(", ")"));
    }

    /** A cast to a length would cut, and H2 counts an emoji as two characters. The column refuses what is too long. */
    static String bind(DbColumn column) {
        ColumnType type = column.type();
        String name = type.isTextual()
                ? "CHARACTER VARYING"
                : type.kind() == ColumnType.Kind.BINARY ? "BINARY VARYING" : JdbcType.standardName(type);
        return "CAST(? AS " + name + ")" + (column.typeName().equals("JSON") ? " FORMAT JSON" : "");
    }

    @Override
    public List<ValueCheck> serverChecks(Session session, TableName table, DbColumn column) throws SQLException {
        return H2Checks.of(session, table, column);
    }

    /** By their bytes, whatever the database's collation. */
    @Override
    public Optional<String> differs(String one, String other, DbColumn column) {
        String form =
                column.type().kind() == ColumnType.Kind.BINARY ? "%s" : "STRINGTOUTF8(CAST(%s AS CHARACTER VARYING))";
        return Optional.of(form.replace("%s", one) + " IS DISTINCT FROM " + form.replace("%s", other));
    }

    /** The driver says that there is no limit. */
    @Override
    public boolean takesTableName(Session session, String name) {
        return name.length() <= 256;
    }

    /** H2 has its own codes for a trigger's exception, and for some values that it cannot read. */
    @Override
    public boolean isAboutARow(SQLException error) {
        return Set.of(90003, 90004, 90044, 90095).contains(error.getErrorCode()) || Dialect.super.isAboutARow(error);
    }

    @Override
    public Reject.Reason reason(SQLException refusal, TableName table) {
        return Refusals.reason(refusal, Refusals.culprit(CULPRIT, String.valueOf(refusal.getMessage()), table));
    }

    @Override
    public void forbidCommits(Session session, List<UserSql> statements) {
        ImplicitCommits.refuse(session, statements);
    }

    @Override
    public Optional<Sql> transactionId() {
        return Optional.of(Sql.of("SELECT TRANSACTION_ID()"));
    }
}
