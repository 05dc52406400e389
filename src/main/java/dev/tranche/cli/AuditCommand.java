package dev.tranche.cli;

import dev.tranche.config.Project;
import dev.tranche.config.TableName;
import dev.tranche.database.Databases;
import dev.tranche.inspect.Audit;
import dev.tranche.inspect.AuditReport;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Hold the headers of CSV files that any tool wrote against the tables that read them.",
            "Reads only each file's first line, gzipped or not, and exits 3 if a table would get the wrong columns."
        },
        footer = {
            "%nExample:",
            "  tranche audit --connection ods --tables 'ods.csdb_*_ods' --store data --folder 'ODS/CSDB_{NAME}'"
        })
final class AuditCommand extends TrancheCommand {
    @Option(
            names = "--connection",
            required = true,
            paramLabel = "NAME",
            description = "The connection that has the tables.")
    String connection = "";

    @Option(
            names = "--tables",
            required = true,
            paramLabel = "PATTERN",
            description = "A name or schema.name; in the name, `*` is any text and `?` one character.")
    String tables = "";

    @Option(names = "--store", required = true, paramLabel = "NAME", description = "The store that has the files.")
    String store = "";

    @Option(
            names = "--folder",
            required = true,
            paramLabel = "FOLDER",
            description = "Each table's folder. {name} and {NAME} are what `*` matched, in lower and upper case.")
    String folder = "";

    @Override
    int execute() {
        Project project = project();
        AuditReport report = Audit.of(
                new Databases(project.folder()),
                project.connectionNamed(connection),
                tableName("--tables", tables),
                project.storeNamed(store),
                folder);
        Map<String, List<AuditReport.Table>> byStatus =
                report.tables().stream().collect(Collectors.groupingBy(AuditReport.Table::status));
        List<AuditReport.Table> different = byStatus.getOrDefault(AuditReport.DIFFERENT, List.of());
        List<AuditReport.Table> empty = byStatus.getOrDefault(AuditReport.NO_FILES, List.of());
        empty.forEach(table -> console().warn(table.table() + " has no CSV files in " + table.folder() + "."));
        if (json) {
            console().json(report);
        } else {
            different.forEach(this::print);
            console()
                    .say("Tables: "
                            + byStatus.getOrDefault(AuditReport.OK, List.of()).size() + " ok, " + different.size()
                            + " different, " + empty.size() + " without files.");
        }
        return different.isEmpty()
                ? 0
                : console()
                        .report(
                                null,
                                new DataRefusedException("The files do not fit "
                                        + Suggestions.some(different.stream()
                                                .map(AuditReport.Table::table)
                                                .toList()) + "."),
                                false)
                        .exit();
    }

    static TableName tableName(String option, String text) {
        try {
            return TableName.parse(text);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(option + ": " + e.getMessage(), e);
        }
    }

    private void print(AuditReport.Table table) {
        for (AuditReport.Finding finding : table.differences()) {
            console()
                    .say(table.table() + ": " + finding.files().size() + " of " + table.files() + " files: "
                            + Suggestions.some(finding.files()));
            finding.causes().forEach(cause -> console().say("  " + cause));
            List<String> misread = finding.misread().stream()
                    .filter(place -> place.column() != null)
                    .map(place -> place.column() + " gets " + Objects.requireNonNullElse(place.header(), "nothing"))
                    .toList();
            if (!misread.isEmpty()) {
                console().say("  Read by position: " + Suggestions.some(misread));
            }
        }
    }
}
