package dev.tranche.run;

import dev.tranche.quality.ErrorLog;
import dev.tranche.row.Reject;
import java.util.List;

/** Rejected rows on their way through the dead-letter channel. */
public record RejectGroup(ErrorLog log, long detail, String origin, List<Reject> rejects) {}
