package dev.tranche.inspect.doctor;

import dev.tranche.database.Session;
import dev.tranche.database.Snapshots;
import dev.tranche.database.Sql;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a first run would trip over, as far as questions alone can tell. Each name starts with the use that needs it. */
record DatabaseSettings(Product product) {
    private static final String MAY_CREATE = "loads: the user may create tables";
    private static final String TAKES_WRITES = "loads: the database takes writes";
    private static final String READ_ONLY = "It is read-only, or a standby. Load through the primary.";

    /** A line of SHOW GRANTS that is for all databases, or for those whose names are like a pattern. */
    private static final Pattern GRANT = Pattern.compile("GRANT (.+?) ON (?:\\*|[`\"](.+?)[`\"])\\.\\* TO ");

    static List<Case<Session>> of(Server server) {
        var settings = new DatabaseSettings(server.product());
        var all = new ArrayList<Case<Session>>();
        all.add(new Case<>("the version is supported: " + server, session -> settings.version(session, server)));
        all.add(new Case<>(
                "the catalog can be read", session -> session.dialect().tables(session, null, null)));
        all.add(new Case<>("sources: rows can be read as of one moment", settings::oneMoment));
        all.add(new Case<>(
                "loads: Unicode is stored",
                session -> Expect.that(
                        session.dialect().storesUnicode(session),
                        "The database's character set is not UTF-8, so text that it lacks cannot be loaded.")));
        all.add(new Case<>(
                "loads: max-connections leaves one for the error table",
                session ->
                        Expect.that(session.config().maxConnections() > 1, "Raise `max-connections` to 2 or more.")));
        all.add(new Case<>(
                "loads: the driver has savepoints",
                session -> Expect.that(
                        session.connection().getMetaData().supportsSavepoints(),
                        "Without them a bad row cannot be told from the good ones.")));
        all.addAll(settings.ofProduct());
        return all;
    }

    private void version(Session session, Server server) throws SQLException {
        // Azure's editions are always current, but call themselves version 12.
        Expect.that(
                server.isRecentEnough()
                        || (product == Product.SQL_SERVER
                                && isTrue(session, "CAST(SERVERPROPERTY('EngineEdition') AS int) IN (5, 8)")),
                "Tranche needs version " + product.leastMajor + "." + product.leastMinor + " or later.");
    }

    private void oneMoment(Session session) throws SQLException {
        var anyWindowedJob = new Snapshots.Subject(List.of(), List.of(Sql.of(product.select("1"))), false, false);
        session.dialect().snapshots().take(session, ZoneOffset.UTC, anyWindowedJob);
    }

    private List<Case<Session>> ofProduct() {
        return switch (product) {
            case POSTGRESQL ->
                List.of(
                        ask(TAKES_WRITES, "current_setting('transaction_read_only') = 'off'", READ_ONLY),
                        ask(
                                MAY_CREATE,
                                "has_schema_privilege(current_schema(), 'CREATE')",
                                "Grant CREATE on the first schema of its search_path."),
                        ask(
                                "loads: the user may create temporary tables",
                                "has_database_privilege(current_database(), 'TEMPORARY')",
                                "Grant TEMPORARY on the database."));
            case MARIADB, MYSQL ->
                List.of(
                        ask(TAKES_WRITES, "CONCAT(@@read_only) IN ('0', 'OFF')", READ_ONLY),
                        new Case<>(MAY_CREATE, DatabaseSettings::grants),
                        ask(
                                "loads: the binary log takes READ COMMITTED",
                                "@@log_bin = 0 OR @@binlog_format <> 'STATEMENT'",
                                "Set binlog_format to ROW or MIXED."));
            case ORACLE ->
                List.of(
                        ask(TAKES_WRITES, "SYS_CONTEXT('USERENV', 'DATABASE_ROLE') <> 'PHYSICAL STANDBY'", READ_ONLY),
                        ask(
                                MAY_CREATE,
                                "EXISTS (SELECT 1 FROM session_privs WHERE privilege IN ('CREATE TABLE', 'CREATE ANY TABLE'))",
                                "Grant CREATE TABLE."),
                        ask(
                                "loads: the user has a quota",
                                "EXISTS (SELECT 1 FROM session_privs WHERE privilege = 'UNLIMITED TABLESPACE') OR EXISTS (SELECT 1"
                                        + " FROM user_ts_quotas q JOIN user_users u ON q.tablespace_name = u.default_tablespace"
                                        + " WHERE q.max_bytes <> 0)",
                                "Give it a quota on its default tablespace."));
            case SQL_SERVER ->
                List.of(
                        ask(
                                TAKES_WRITES,
                                "CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(128)) = 'READ_WRITE'",
                                READ_ONLY),
                        ask(
                                MAY_CREATE,
                                "HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE') = 1"
                                        + " AND HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME()), 'SCHEMA', 'ALTER') = 1",
                                "Grant CREATE TABLE, and ALTER on its default schema."),
                        ask(
                                "loads: readers need not wait for a load",
                                "EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND is_read_committed_snapshot_on = 1)",
                                "Run ALTER DATABASE CURRENT SET READ_COMMITTED_SNAPSHOT ON."),
                        ask(
                                "check --explain: the user may see plans",
                                "HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'SHOWPLAN') = 1",
                                "Grant SHOWPLAN."));
            case H2 ->
                List.of(
                        ask(TAKES_WRITES, "NOT READONLY()", READ_ONLY),
                        ask(
                                MAY_CREATE,
                                "CURRENT_USER IN (SELECT user_name FROM information_schema.users WHERE is_admin"
                                        + " UNION SELECT schema_owner FROM information_schema.schemata WHERE schema_name = CURRENT_SCHEMA"
                                        + " UNION SELECT grantee FROM information_schema.rights WHERE rights = 'ALTER ANY SCHEMA')",
                                "Make it the owner of its schema."));
            case OTHER -> List.of();
        };
    }

    private Case<Session> ask(String name, String condition, String cure) {
        return new Case<>(name, session -> Expect.that(isTrue(session, condition), cure));
    }

    private boolean isTrue(Session session, String condition) throws SQLException {
        Sql question = Sql.of(product.select("CASE WHEN " + condition + " THEN 1 ELSE 0 END"));
        return session.totals(question).get(0).signum() > 0;
    }

    /** SHOW GRANTS includes those of the user's active roles, which information_schema leaves out. */
    private static void grants(Session session) throws SQLException {
        Expect.that(!session.lines(Sql.of("SELECT DATABASE()")).isEmpty(), "Name a database in the `url`.");
        var missing = new ArrayList<>(List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER"));
        for (String line : session.lines(Sql.of("SHOW GRANTS"))) {
            Matcher grant = GRANT.matcher(line);
            if (grant.lookingAt()
                    && (grant.group(2) == null
                            || session.query("SELECT DATABASE() LIKE ?", row -> row.getBoolean(1), grant.group(2))
                                    .get(0))) {
                List<String> granted = List.of(grant.group(1).split(", ", -1));
                missing.removeIf(needed -> granted.contains(needed) || granted.contains("ALL PRIVILEGES"));
            }
        }
        Expect.that(missing.isEmpty(), "Grant " + String.join(", ", missing) + " on the database.");
    }
}
