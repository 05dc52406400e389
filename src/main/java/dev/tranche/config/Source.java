package dev.tranche.config;

import java.time.Duration;
import java.util.List;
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

    /** Files to read. {@code pickup} is null where they are in the job's inbox or the project's own folder. */
    record FilePattern(
            FileGlob glob,
            FileReading reading,
            @Nullable Several several,
            @Nullable ReadyMarker ready,
            @Nullable Pickup pickup)
            implements Source {
        public String pattern() {
            return glob.text();
        }

        public CsvInput csv() {
            return reading.csv();
        }

        public boolean matches(String fileName) {
            return glob.matchesLastPart(fileName);
        }
    }

    /** A job that moves no rows, but runs a program. {@code words} are the program and its arguments. */
    record Command(List<String> words, Duration timeout) implements Source {}

    sealed interface Relation {}

    record Table(TableName name) implements Relation {}

    record Query(UserSql sql) implements Relation {}
}
