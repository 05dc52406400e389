package dev.tranche.database.oracle;

import dev.tranche.config.TableName;
import dev.tranche.database.DbColumn;
import dev.tranche.database.Session;
import dev.tranche.database.TableDesign;
import dev.tranche.row.ColumnType;
import java.util.Optional;

final class OracleDesign implements TableDesign {
    /** A VARCHAR2 has 4,000 bytes, and a character up to four. */
    static final int LONGEST_SURE_TEXT = 1000;

    private static final int MOST_DIGITS = 38;

    @Override
    public Optional<Counterpart> counterpart(Session session, Wanted wanted) {
        ColumnType type = wanted.special() == Special.UUID ? ColumnType.text(36) : wanted.type();
        return switch (type.kind()) {
            case BOOLEAN -> Counterpart.exact("NUMBER(1)", ColumnType.decimal(1, 0));
            case INTEGER -> Counterpart.exact("NUMBER(19)", ColumnType.decimal(19, 0));
            case DECIMAL, ANY_DECIMAL ->
                type.size() > 0 && type.size() <= MOST_DIGITS
                        ? TableDesign.super.counterpart(session, wanted)
                        : Counterpart.limited("NUMBER", ColumnType.ANY_DECIMAL, "38 digits");
            case TEXT, OTHER ->
                wanted.indexed() > 0
                        ? Counterpart.indexable(
                                "VARCHAR2(%d CHAR)",
                                new Wanted(type, Special.NONE, wanted.indexed()), LONGEST_SURE_TEXT)
                        : type.size() == 0 || type.size() > LONGEST_SURE_TEXT
                                ? Counterpart.exact("CLOB", ColumnType.TEXT)
                                : Counterpart.exact(OracleTypes.name(type), type);
            case BINARY ->
                wanted.indexed() > 0
                        ? Counterpart.indexable("RAW(%d)", wanted, 2 * LONGEST_SURE_TEXT)
                        : TableDesign.super.counterpart(session, wanted);
            default -> TableDesign.super.counterpart(session, wanted);
        };
    }

    /** A schema is a user, whom only an administrator makes. The table's own statement then fails, and names it. */
    @Override
    public boolean hasSchema(Session session, String schema) {
        return true;
    }

    @Override
    public String widen(Session session, TableName table, DbColumn column, String type) {
        return "ALTER TABLE " + session.quote(table) + " MODIFY (" + session.quote(column.name()) + " "
                + type.replace("CLOB", "VARCHAR2(4000 CHAR)") + ")";
    }

    @Override
    public String allowNull(Session session, TableName table, DbColumn column, Optional<String> widened) {
        return widen(session, table, column, "NULL");
    }
}
