package dev.tranche.database.mariadb;

import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.TableDesign;
import dev.tranche.row.ColumnType;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** {@code isMariaDb} is false for MySQL. */
record MariaDbDesign(boolean isMariaDb) implements TableDesign {
    private static final int MOST_DIGITS = 65;
    private static final int MOST_FRACTION_DIGITS = 30;
    private static final int LONGEST_VARCHAR = 16_000;

    /** An index has 3,072 bytes, and a character up to four. */
    private static final int MOST_INDEXED = 768;

    @Override
    public Optional<Counterpart> counterpart(Session session, Wanted wanted) {
        ColumnType type = wanted.type();
        if (wanted.special() == Special.UUID) {
            return Counterpart.exact("CHAR(36)", ColumnType.text(36));
        }
        if (wanted.special() == Special.TIME) {
            return Counterpart.exact("TIME(6)", ColumnType.OTHER);
        }
        if (type.isTimestamp() && type.scale() > ColumnType.MICRO_DIGITS) {
            return Optional.empty();
        }
        return switch (type.kind()) {
            case BOOLEAN -> Counterpart.exact("BOOLEAN", ColumnType.integer(8));
            case INTEGER ->
                type.size() == 8 ? Counterpart.exact("TINYINT", type) : TableDesign.super.counterpart(session, wanted);
            case DECIMAL ->
                TableDesign.super
                        .counterpart(session, wanted)
                        .filter(any -> type.size() <= MOST_DIGITS && type.scale() <= MOST_FRACTION_DIGITS);
            case ANY_DECIMAL ->
                Counterpart.limited(
                        "DECIMAL(65,30)",
                        ColumnType.decimal(MOST_DIGITS, MOST_FRACTION_DIGITS),
                        "35 digits before the point and 30 after it");
            case TIMESTAMP_TZ ->
                Counterpart.limited("TIMESTAMP(" + type.scale() + ")", type, "instants from 1970 to 2038");
            case TEXT, OTHER ->
                wanted.indexed() > 0
                        ? Counterpart.indexable("VARCHAR(%d)", wanted, MOST_INDEXED)
                        : type.size() == 0 || type.size() > LONGEST_VARCHAR
                                ? Counterpart.exact("LONGTEXT", ColumnType.TEXT)
                                : TableDesign.super.counterpart(session, wanted);
            case BINARY ->
                wanted.indexed() > 0
                        ? Counterpart.indexable("VARBINARY(%d)", wanted, MOST_INDEXED)
                        : TableDesign.super.counterpart(session, wanted);
            default -> TableDesign.super.counterpart(session, wanted);
        };
    }

    /** Any other is known by its {@link ColumnType}, which shows when the source outgrows it. */
    @Override
    public Map<String, String> ownTypes(Session session, TableName table) throws SQLException {
        return MariaDbCatalog.columns(session, table).stream()
                .filter(column -> column.type().kind() == ColumnType.Kind.OTHER)
                .collect(Collectors.toMap(DbColumn::name, DbColumn::typeName));
    }

    @Override
    public boolean hasSchema(Session session, String schema) throws SQLException {
        return session.query("SHOW DATABASES", row -> row.getString(1)).contains(schema);
    }

    /** Keys that differ at the source in letter case, or in blanks at their end, must stay apart. */
    @Override
    public String options() {
        return " ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARACTER SET utf8mb4 COLLATE "
                + (isMariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
    }

    @Override
    public String widen(Session session, TableName table, DbColumn column, String type) throws SQLException {
        return modify(session, table, column, Optional.of(type), rest -> rest);
    }

    @Override
    public String allowNull(Session session, TableName table, DbColumn column, Optional<String> widened)
            throws SQLException {
        return modify(session, table, column, widened, rest -> rest.replaceFirst(" NOT NULL", " NULL"));
    }

    /** MODIFY drops the default, the collation and whatever else it is not told again. */
    private static String modify(
            Session session, TableName table, DbColumn column, Optional<String> type, UnaryOperator<String> change)
            throws SQLException {
        String name = session.quote(column.name());
        String declared = column.typeName().replaceFirst(" COLLATE \\w+$", "");
        Matcher line = Pattern.compile("(?m)^  " + Pattern.quote(name + " " + declared) + "(.*?),?$")
                .matcher(session.query("SHOW CREATE TABLE " + session.quote(table), row -> row.getString(2))
                        .get(0));
        if (!line.find()) {
            throw new SQLException("its definition is not in SHOW CREATE TABLE", "42000");
        }
        return "ALTER TABLE " + session.quote(table) + " MODIFY " + name + " " + type.orElse(declared)
                + change.apply(line.group(1));
    }
}
