package dev.tranche.cli;

import dev.tranche.ledger.RowCounts;
import dev.tranche.ledger.RunReport;
import dev.tranche.ledger.WindowCounts;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Runs, in words. */
final class RunText {
    private RunText() {}

    static String summary(RunReport report) {
        RowCounts rows = report.rows();
        WindowCounts windows = report.windows();
        return String.format(
                Locale.ROOT,
                "%s: %s %s%s. Rows: %,d read, %,d written, %,d rejected%s. Windows: %,d written, %,d unchanged, %,d emptied, %,d failed.",
                report.job(),
                report.run() == null ? "dry run" : "run " + report.run(),
                report.status(),
                duration(report).isEmpty() ? "" : " in " + duration(report),
                rows.read(),
                rows.written(),
                rows.rejected(),
                rows.reported() == 0 ? "" : String.format(Locale.ROOT, ", %,d reported", rows.reported()),
                windows.written(),
                windows.unchanged(),
                windows.emptied(),
                windows.failed());
    }

    /** Empty for a run that has not ended. */
    static String duration(RunReport report) {
        if (report.finished() == null) {
            return "";
        }
        Duration taken = Duration.between(Instant.parse(report.started()), Instant.parse(report.finished()));
        return taken.toMinutes() < 2
                ? String.format(Locale.ROOT, "%.1f s", taken.toMillis() / 1000.0)
                : taken.toMinutes() + " min";
    }
}
