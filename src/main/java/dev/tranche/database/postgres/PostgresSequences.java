package dev.tranche.database.postgres;

import dev.tranche.config.TableName;
import dev.tranche.database.KeySequence;
import dev.tranche.database.Session;
import java.sql.SQLException;
import java.util.List;

/** The rising sequences behind a table's serial and identity columns, and behind defaults that are just {@code nextval}. */
final class PostgresSequences {
    /** The last value is NULL before the first use, and to a user who may not see it. */
    private static final String SEQUENCES = """
            SELECT attname, seqrelid::regclass::text, quote_literal(seqrelid::regclass::text), seqincrement,
                   coalesce(CASE WHEN has_sequence_privilege(seqrelid, 'SELECT, USAGE')
                     THEN pg_sequence_last_value(seqrelid) + 1 END, seqmin)
            FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
              JOIN pg_sequence ON seqincrement > 0 AND seqrelid = CASE WHEN attidentity <> ''
                THEN pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass::oid
                ELSE (SELECT min(refobjid) FROM pg_depend
                      WHERE classid = 'pg_attrdef'::regclass AND objid = pg_attrdef.oid AND refobjid <> attrelid
                        AND pg_get_expr(adbin, adrelid) ~ '^nextval[(].*::regclass[)]$') END
            WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped""";

    private PostgresSequences() {}

    static List<KeySequence> of(Session session, TableName table) throws SQLException {
        return session.query(
                SEQUENCES,
                row -> {
                    String name = row.getString(2);
                    String literal = row.getString(3);
                    long step = row.getLong(4);
                    return new KeySequence(
                            table, row.getString(1), row.getLong(5), value -> move(name, literal, step, value));
                },
                session.quote(table));
    }

    /** It never moves the sequence back, and keeps it in step, since two databases may share out odd and even values. */
    private static String move(String name, String literal, long step, long value) {
        String to = step == 1 ? Long.toString(value) : value + " - (" + value + " - last_value) % " + step;
        return "SELECT setval(" + literal + ", " + to + ") FROM " + name + " WHERE last_value <= " + value;
    }
}
