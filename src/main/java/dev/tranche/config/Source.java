package dev.tranche.config;

import java.util.List;
import java.time.Duration;
import dev.tranche.row.Names;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

public sealed interface Source {
    /** Without {@code oneMoment}, each reader sees the rows as they are when its own query starts. */
    record Database(
            ConnectionConfig connection,
            Relation relation,
            @Nullable UserSql where,
            boolean oneMoment) implements Source {}

    /** What files are that come together and would replace each other's rows. */
    enum Several {
        /** They add up to one delivery. */
        PARTS,
        /** The later replaces the earlier. */
        VERSIONS
    }

    /** {@code pattern} may have {@code *} and {@code ?} in its last part. */
    record FilePattern(
            String pattern, CsvInput csv, @Nullable Several several) implements Source {
        private static final Pattern UNFINISHED =
                Pattern.compile("(?is)(\\.|~\\$).*|.*(\\.(part|partial|tmp|crdownload|filepart)|~)");

        /** Names that editors and transfer programs give to files while they write them. */
        public static boolean isUnfinished(String fileName) {
            return UNFINISHED.matcher(fileName).matches();
        }

        /** In any letter case: VENDOR.CSV is the same kind of file as vendor.csv. */
        public boolean matches(String fileName) {
            String name = pattern.substring(pattern.lastIndexOf('/') + 1);
            return Names.wildcard(name.toLowerCase(Locale.ROOT))
                    .matcher(fileName.toLowerCase(Locale.ROOT))
                    .matches();
        }
    }

    /** A job that moves no rows, but runs a program. {@code words} are the program and its arguments. */
    record Command(List<String> words, Duration timeout) implements Source {}

    sealed interface Relation {}

    record Table(TableName name) implements Relation {}

    record Query(UserSql sql) implements Relation {}
}
