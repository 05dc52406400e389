package dev.tranche.format;

import dev.tranche.config.CsvInput;
import dev.tranche.row.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Words for true and false, as 1 and 0: the job's own, and the usual ones for a number that stands for a boolean. */
final class TruthSpelling implements Spelling {
    private final Map<String, String> digits = new HashMap<>();
    private final Spelling otherwise;

    TruthSpelling(CsvInput.Words words, Spelling otherwise) {
        this.otherwise = otherwise;
        List.of("true", "t", "yes", "y", "on").forEach(word -> digits.put(word, "1"));
        List.of("false", "f", "no", "n", "off").forEach(word -> digits.put(word, "0"));
        words.forTrue().forEach(word -> digits.put(word, "1"));
        words.forFalse().forEach(word -> digits.put(word, "0"));
    }

    /** MariaDB's BOOLEAN is a {@code tinyint(1)}, and Oracle's users make do with {@code NUMBER(1)}. */
    static boolean isNeededFor(ColumnType target, String typeName, CsvInput.Words words) {
        return target.kind() == ColumnType.Kind.BOOLEAN
                ? !words.forTrue().isEmpty() || !words.forFalse().isEmpty()
                : typeName.startsWith("tinyint(1)") || target.equals(ColumnType.decimal(1, 0));
    }

    /** Null unless the job lists the empty word, as for a column of X and nothing. */
    @Nullable
    String ofEmpty() {
        return digits.get("");
    }

    @Override
    public boolean isPlain(byte[] text, int start, int end) {
        return false;
    }

    @Override
    public String respell(Cell cell, Consumer<String> misfit) {
        String digit = digits.get(cell.text().toLowerCase(Locale.ROOT));
        return digit != null ? digit : otherwise.respell(cell, misfit);
    }
}
