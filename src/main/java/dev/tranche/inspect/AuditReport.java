package dev.tranche.inspect;

import java.util.List;

/** {@code status} is {@code ok} or {@code different}. */
public record AuditReport(String status, List<Table> tables) {
    public static final String OK = "ok";
    public static final String DIFFERENT = "different";
    public static final String NO_FILES = "no-files";

    public record Table(String table, String folder, String status, int files, List<Finding> differences) {}

    /** What is wrong with the files that share one header. */
    public record Finding(List<String> files, List<String> causes, List<ColumnShift.Misread> misread) {}
}
