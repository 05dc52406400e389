package dev.tranche.database.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.TableName;
import dev.tranche.config.UserSql;
import dev.tranche.database.BindOrder;
import dev.tranche.database.Catalog;
import dev.tranche.database.DbColumn;
import dev.tranche.database.ForeignKey;
import dev.tranche.database.Guards;
import dev.tranche.database.ImplicitCommits;
import dev.tranche.database.JdbcType;
import dev.tranche.database.JdbcWriter;
import dev.tranche.database.KeySequence;
import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import dev.tranche.database.TableDesign;
import dev.tranche.database.TableWriter;
import dev.tranche.database.VendorDialect;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import dev.tranche.row.Values;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** For Oracle Database 12.2 and later. */
public final class OracleDialect extends VendorDialect {
    private static final Pattern CULPRIT = Pattern.compile(
            "^ORA-(?:00001|0229\\d): [^(]*\\([^.)]*\\.([^)]+)\\)|^ORA-(?:01400|01407|12899): [^\"]*(?:\"[^\"]*\"\\.)+\"([^\"]+)\"");

    /** It commits even where procedures may not. */
    private static final Pattern STATISTICS = Pattern.compile("(?is).*\\b(dbms_stats)\\.");

    @Override
    public Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        properties.putIfAbsent("v$session.program", "tranche");
        properties.putIfAbsent("oracle.jdbc.ReadTimeout", silenceMillis(config));
        properties.putIfAbsent("oracle.net.OUTBOUND_CONNECT_TIMEOUT", "30000");
        properties.putIfAbsent("oracle.net.keepAlive", "true");
        // A server that does not know the JVM's zone would refuse the login.
        properties.putIfAbsent("oracle.jdbc.timezoneAsRegion", "false");
        return driver.connect(url(config), properties);
    }

    @Override
    public List<TableName> tables(Session session, @Nullable String schema, @Nullable String name) throws SQLException {
        return OracleCatalog.tables(session, schema, name);
    }

    @Override
    public List<DbColumn> columns(Session session, TableName table) throws SQLException {
        return OracleCatalog.columns(session, table);
    }

    /** Names that need no quotes are folded, as Oracle folds them: the other database's catalog is not asked. */
    @Override
    public Optional<Sql> remoteTable(Session session, TableName name) {
        int at = name.name().indexOf('@');
        if (at < 0 || new Catalog(session).find(name).isPresent()) {
            return Optional.empty();
        }
        UnaryOperator<String> fold = part -> part.matches("[A-Za-z][\\w$#.@]*") ? session.fold(part) : part;
        var table = new TableName(
                name.schema() == null ? null : fold.apply(name.schema()),
                fold.apply(name.name().substring(0, at)));
        return Optional.of(Sql.of("SELECT * FROM " + session.quote(table) + "@"
                + session.quote(fold.apply(name.name().substring(at + 1)))));
    }

    @Override
    public List<String> primaryKey(Session session, TableName table) throws SQLException {
        return super.primaryKey(session, OracleCatalog.behindSynonyms(session, table));
    }

    @Override
    public List<KeySequence> keySequences(Session session, TableName table) throws SQLException {
        return OracleSequences.of(session, table);
    }

    @Override
    public List<String> keysToItself(Session session, TableName table) throws SQLException {
        return super.keysToItself(session, OracleCatalog.behindSynonyms(session, table));
    }

    @Override
    public boolean leadsAnIndex(Session session, TableName table, String column) throws SQLException {
        return OracleCatalog.leadsAnIndex(session, table, column);
    }

    /** Given no schema, as for a public synonym, the driver would look in all. */
    @Override
    public List<ForeignKey> keysTo(Session session, List<TableName> parents) throws SQLException {
        return super.keysTo(
                session,
                parents.stream().filter(table -> table.schema() != null).toList());
    }

    /** DECODE takes two NULLs for equal. Text is compared by its bytes, whatever the collation. */
    @Override
    public Optional<String> differs(String one, String other, DbColumn column) {
        String form = column.type().kind() == ColumnType.Kind.TEXT ? "UTL_I18N.STRING_TO_RAW(%s, 'AL32UTF8')" : "%s";
        return Optional.of("DECODE(" + form.replace("%s", one) + ", " + form.replace("%s", other) + ", 0, 1) = 1")
                .filter(any -> column.type().kind() != ColumnType.Kind.OTHER
                        && column.type().size() <= OracleDesign.LONGEST_SURE_TEXT / 2);
    }

    @Override
    public String whenMatched(String condition, String update) {
        return " WHEN MATCHED THEN " + update + " WHERE " + condition;
    }

    @Override
    public TableDesign design() {
        return new OracleDesign();
    }

    @Override
    protected List<TableName> directlyBeneath(Session session, TableName view) throws SQLException {
        return OracleCatalog.namedBy(session, view);
    }

    @Override
    public ColumnType typeOf(JdbcType type) {
        return OracleTypes.of(type.name(), type.precision(), type.scale());
    }

    @Override
    public String typeName(ColumnType type) {
        return OracleTypes.name(type);
    }

    /** The driver sends a TIMESTAMP, with or without zone, to which Oracle would convert these, and lose their index. */
    @Override
    public String bindFor(DbColumn column) {
        if (column.typeName().endsWith("LOCAL TIME ZONE")) {
            return "CAST(? AS TIMESTAMP(9) WITH LOCAL TIME ZONE)";
        }
        return column.typeName().equals("DATE") ? "CAST(? AS DATE)" : "?";
    }

    /** Nothing can be cast to a LOB, and a cast to VARCHAR2 cuts. */
    @Override
    public String typedBind(ColumnType type) {
        return type.isTextual() || type.kind() == ColumnType.Kind.BINARY ? "?" : super.typedBind(type);
    }

    /** Sent as a NUMBER, a float would lose its exponent's range, and NaN. */
    @Override
    public void bind(PreparedStatement statement, int index, ColumnVector values, int row) throws SQLException {
        ColumnType.Kind kind = values.type().kind();
        if (kind == ColumnType.Kind.FLOAT || kind == ColumnType.Kind.DOUBLE) {
            statement.setObject(
                    index,
                    values.isNull(row) ? null : Values.get(values, row),
                    kind == ColumnType.Kind.FLOAT ? OracleTypes.BINARY_FLOAT : OracleTypes.BINARY_DOUBLE);
        } else {
            super.bind(statement, index, values, row);
        }
    }

    @Override
    public String rowsOfBinds(Session session, String alias, String number, List<Column> columns, int rows) {
        return unionOfBinds(session, alias, number, columns, rows);
    }

    /** A CHAR's padding is ignored only against another CHAR. */
    @Override
    public String equalsText(String column, String value, DbColumn described) {
        int length = described.type().size();
        return column + " = "
                + switch (described.typeName()) {
                    case "CHAR" -> "CAST(" + value + " AS CHAR(" + length + " CHAR))";
                    case "NCHAR" -> "CAST(" + value + " AS NCHAR(" + length + "))";
                    default -> value;
                };
    }

    @Override
    public void beginReading(Session session, ZoneId zone) throws SQLException {
        setZone(session, zone);
        session.connection().setAutoCommit(false);
        beginReadOnly(session);
    }

    @Override
    public Optional<String> hashOf(String value) {
        return Optional.of("ORA_HASH(" + value + ")");
    }

    @Override
    public Snapshots snapshots() {
        return new OracleSnapshots();
    }

    @Override
    public Sql remainder(Sql dividend, long divisor) {
        return Sql.of("MOD(").add(dividend).add(", " + divisor + ")");
    }

    @Override
    public boolean takesSessionZone() {
        return true;
    }

    @Override
    public Optional<Sql> asWholeNumber(Sql value, DbColumn described) {
        Sql wallTime = described.type().isZoned() ? Sql.of("SYS_EXTRACT_UTC").add(value.inParentheses()) : value;
        return Optional.of(Sql.of("TO_NUMBER(TO_CHAR(CAST(")
                        .add(wallTime)
                        .add(" AS TIMESTAMP(9)), 'YYYYMMDDHH24MISSFF9'))"))
                .filter(any -> described.type().isTimestamp());
    }

    /** The driver's {@code setReadOnly} tells the server nothing. */
    private static void beginReadOnly(Session session) throws SQLException {
        session.connection().rollback();
        session.command("SET TRANSACTION READ ONLY");
    }

    @Override
    public void setZone(Session session, ZoneId zone) throws SQLException {
        String name = zone.normalized().equals(ZoneOffset.UTC)
                ? "+00:00"
                : zone.normalized().getId();
        session.command("ALTER SESSION SET TIME_ZONE = '" + name + "'");
    }

    @Override
    public Sql selectable(Sql expression, DbColumn column) {
        String type = column.typeName();
        if (type.endsWith("XMLTYPE")) {
            return Sql.of("XMLSERIALIZE(CONTENT ").add(expression).add(" AS CLOB)");
        }
        // The driver would apply the session's zone, and look regions up in a list that may not be the server's.
        if (column.type().isZoned()) {
            return Sql.of("FROM_TZ(SYS_EXTRACT_UTC(").add(expression).add("), '+00:00')");
        }
        if (type.equals("JSON")) {
            return Sql.of("JSON_SERIALIZE(").add(expression).add(" RETURNING CLOB)");
        }
        if (column.type().kind() == ColumnType.Kind.OTHER && !type.matches("INTERVAL.*|U?ROWID")) {
            throw cannotCarry(column, "its parts or its text");
        }
        return expression;
    }

    /** EXPLAIN PLAN takes no values, and writes to the session's own plan table, which a read-only transaction may not. */
    @Override
    public List<String> explain(Session session, Sql select) throws SQLException {
        var binds = new AtomicInteger();
        session.connection().rollback();
        try {
            session.command("EXPLAIN PLAN FOR " + select.render(value -> ":b" + binds.incrementAndGet()));
            return session.lines(Sql.of("SELECT plan_table_output FROM TABLE(DBMS_XPLAN.DISPLAY())"));
        } finally {
            beginReadOnly(session);
        }
    }

    @Override
    public boolean storesUnicode(Session session) throws SQLException {
        return OracleCatalog.storesUnicode(session);
    }

    @Override
    public void beginWriting(Session session, ZoneId zone) throws SQLException {
        setZone(session, zone);
        // Autonomous Database's HIGH and MEDIUM services enable it. After a parallel DELETE, the transaction could not
        // touch the table again (ORA-12838).
        session.command("ALTER SESSION DISABLE PARALLEL DML");
        super.beginWriting(session, zone);
    }

    @Override
    public void forbidCommits(Session session, List<UserSql> statements) throws SQLException {
        ImplicitCommits.refuse(session, statements);
        ImplicitCommits.refuse(session, statements, STATISTICS);
        session.command("ALTER SESSION DISABLE COMMIT IN PROCEDURE");
    }

    @Override
    public Optional<Sql> transactionId() {
        return Optional.of(Sql.of("SELECT DBMS_TRANSACTION.LOCAL_TRANSACTION_ID FROM DUAL"));
    }

    /** "ORA-24816: Expanded non LONG bind data supplied after actual LONG or LOB column". */
    @Override
    public boolean bindsLast(DbColumn column) {
        return OracleTypes.isLarge(column);
    }

    /** The driver's timeout covers only the wait for the answer. Twice that time bounds the sending as well. */
    @Override
    public <T> T send(Session session, Session.Call<T> call) throws SQLException {
        var ended = new CompletableFuture<Boolean>();
        long timeout = session.connection().getNetworkTimeout();
        if (timeout > 0) {
            var unused = ended.orTimeout(2 * timeout, TimeUnit.MILLISECONDS)
                    .exceptionallyAsync(overdue -> session.call("give up", () -> {
                        session.connection().abort(Runnable::run);
                        return false;
                    }));
        }
        try {
            return call.call();
        } finally {
            ended.complete(true);
        }
    }

    @Override
    public void checkConstraintsAtOnce(Session session) throws SQLException {
        session.command("SET CONSTRAINTS ALL IMMEDIATE");
    }

    /** A long value can be bound straight to its column, but not selected from DUAL, as MERGE would have it. */
    @Override
    public TableWriter writer(Session session, TableWriter.Spec given) throws SQLException {
        BindOrder order = BindOrder.of(this, given.columns());
        var spec = new TableWriter.Spec(given.table(), order.arrange(given.columns()), given.key(), given.movable());
        TableWriter writer = spec.merges() && spec.columns().stream().anyMatch(OracleTypes::isLarge)
                ? JdbcWriter.updatingFirst(session, spec)
                : super.writer(session, spec);
        return rows -> writer.write(new Batch(order.arrange(rows.columns()), rows.size()));
    }

    @Override
    public String mergeStatement(Session session, TableWriter.Spec spec) {
        String row = spec.columns().stream()
                .map(column -> (column.type().isTemporal() ? bindFor(column) : typedBind(column.type())) + " AS "
                        + session.quote(column.name()))
                .collect(joining(", ", "(SELECT ", " FROM DUAL) s"));
        return JdbcWriter.mergeStatement(session, spec, row, "");
    }

    @Override
    public Conversion guard(Session session, TableWriter.Spec spec, DbColumn column) throws SQLException {
        if (column.type().kind() != ColumnType.Kind.TEXT) {
            return OracleTypes.guard(column);
        }
        Conversion guard = OracleCatalog.charsetGuard(session);
        // A NULL key matches nothing, so every merge would insert its row again.
        return spec.key().contains(column.name())
                ? guard.then(Guards.requiring(String.class, key -> !key.isEmpty(), "is empty, which is NULL in Oracle"))
                : guard;
    }

    @Override
    public boolean takesTableName(Session session, String name) {
        return name.getBytes(UTF_8).length <= 128;
    }

    /** Oracle cannot release a savepoint. They end with the transaction. */
    @Override
    public void release(Connection connection, Savepoint savepoint) {}

    /** A VARCHAR2 cannot be changed into a CLOB. */
    @Override
    public String alterType(String table, String column, String type) {
        return "ALTER TABLE " + table + " MODIFY (" + column + " " + type.replace("CLOB", "VARCHAR2(4000)") + ")";
    }

    @Override
    public String state(SQLException error) {
        int code = error.getErrorCode();
        return switch (code) {
            case 1 -> "23505";
            case 1400, 1407 -> "23502";
            case 2290 -> "23514";
            case 2291, 2292 -> "23503";
            case 14300, 14400 -> "23000"; // No partition takes the row.
            case 1461, 12899 -> "22001";
            case 1426, 1438 -> "22003";
            case 1722, 1841, 1867, 1873, 31011, 40441 -> "22000";
            case 1402 -> "44000";
            case 1005, 1017, 28000, 28001 -> "28000";
            case 1031, 1045, 1950, 41900 -> "42501";
            case 1456 -> "25006";
            case 34 -> "2D000";
            case 2019, 6550, 32795 -> "42000"; // No such link; PL/SQL; an identity that is GENERATED ALWAYS.
            // The driver files these under bad data, but they fault the statement or the job's time zone.
            case 911, 1025, 1424, 1425, 1804, 1805, 1882 -> "42000";
            default -> code >= 20_000 && code <= 20_999 ? "45000" : super.state(error);
        };
    }

    @Override
    protected Pattern culprit() {
        return CULPRIT;
    }

    /** A CLOB cannot be compared. */
    @Override
    public String sortable(String column) {
        return "TO_CHAR(SUBSTR(" + column + ", 1, 1000))";
    }
}
