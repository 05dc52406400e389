package dev.tranche.trials;

import java.time.Duration;

/** What a trial does to a run, and how soon that run must then have ended. */
enum Fault {
    DATABASE_RESET(60),
    DATABASE_REPLY_LOST(60),
    DATABASE_REPLY_CUT(60),
    DATABASE_OUTAGE(60),
    /** With a {@code query-timeout} of 3 seconds. */
    DATABASE_STALL(90),
    DATABASE_RESTART(60),
    COMMIT_REPLY_LOST(60),
    COMMIT_REPLY_LOST_THEN_OUTAGE(60),
    ERROR_TABLE_UNWRITABLE(60),
    STORE_RESET(90),
    STORE_REPLY_CUT(60),
    STORE_500(90),
    STORE_503(120),
    /** A store is given two minutes to answer. */
    STORE_STALL(180),
    UPLOAD_REPLY_LOST(60),
    SPOOL_DISK_FULL(90);

    final Duration limit;

    Fault(int seconds) {
        limit = Duration.ofSeconds(seconds);
    }
}
