package dev.tranche.database;

import dev.tranche.config.TableName;
import dev.tranche.row.Reject;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells the errors that are about one row from those that would strike any, and puts them in words. */
public final class Refusals {
    /**
     * SQLSTATE classes of connections, transactions, privileges, resources and the server itself, and a sequence that
     * has run out. A trigger may raise any other. 54000 is a row too large for its index.
     */
    public static final String NOT_ABOUT_A_ROW =
            "^(?!54000)(08|0A|2[568D]|3[4DF]|4[02]|5[034578]|72|90|F0|HV|HY|XX|2200H)";

    private static final Pattern NOT_ABOUT_A_ROW_PATTERN = Pattern.compile(NOT_ABOUT_A_ROW);

    private Refusals() {}

    public static boolean isAboutARow(@Nullable String state) {
        return state != null && !NOT_ABOUT_A_ROW_PATTERN.matcher(state).find();
    }

    /** {@code summary} should leave the row's values out; {@code message} is all that the database said. */
    public static Reject.Reason reason(String code, String object, String summary, String message) {
        return new Reject.Reason(Reject.Kind.DATABASE, object, summary).withDetail(code, message);
    }

    /** For drivers that give only a code and one message, which quotes the values. */
    public static Reject.Reason reason(SQLException refusal, String object) {
        String message = SqlFailures.message(refusal);
        String summary = switch (String.valueOf(refusal.getSQLState())) {
            case "23505" -> "duplicate key";
            case "23503", "23506" -> "violates a foreign key";
            default -> message;
        };
        return reason(String.valueOf(refusal.getSQLState()), object, summary, message);
    }

    /** The name that one of a pattern's groups finds in a message; else the table's. */
    public static String culprit(Pattern name, String message, TableName table) {
        return name.matcher(message)
                .results()
                .limit(1)
                .flatMap(found -> IntStream.rangeClosed(1, found.groupCount()).mapToObj(found::group))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(table.name());
    }
}
