package dev.tranche.cli;

import dev.tranche.inspect.Verify;
import dev.tranche.inspect.VerifyReport;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Read an export's files or a load's target back, and hold them against the source.",
            "Reports every difference, and exits 3 if there is one. Writes nothing in the project or the store."
        },
        footer = {"%nExample:", "  tranche verify debt-daily --from 2025-01-01 --through-consumer"})
final class VerifyCommand extends TrancheCommand {
    @CommandLine.Parameters(paramLabel = "JOB", arity = "1..*", description = "Job names or patterns.")
    List<String> patterns = List.of();

    @Mixin
    RangeOptions range = new RangeOptions();

    @Option(
            names = "--through-consumer",
            description = "Also count rows, and each column's non-NULL values, through the consumer's table.")
    boolean throughConsumer;

    @Option(
            names = "--sum",
            paramLabel = "COLUMN",
            description = "Also add up this column on both sides, as a control total. May be repeated.")
    List<String> sums = new ArrayList<>();

    @Override
    int execute() {
        var results = new ArrayList<Object>();
        int exit = 0;
        try (Workspace workspace = Workspace.forReading(project())) {
            for (String job : workspace.jobsNamed(patterns)) {
                int outcome;
                try {
                    var request = new RunRequest(job, range.from, range.to, null, Map.of(), List.of(), Set.of());
                    if (workspace.job(job).isCommand()) {
                        if (patterns.contains(job)) {
                            throw new ConfigException("It is a command, which moves no rows.");
                        }
                        continue;
                    }
                    VerifyReport report =
                            Verify.of(workspace, workspace.suited(request, patterns), throughConsumer, sums);
                    results.add(report);
                    outcome = show(report);
                } catch (TrancheException problem) {
                    results.add(console().report(job, problem, verbose));
                    outcome = problem.exitCode();
                }
                exit = exit == 0 ? outcome : exit;
            }
        }
        if (json) {
            printJson(results);
        }
        return exit;
    }

    private void showBalances(VerifyReport.Output output) {
        VerifyReport.Balance total = output.total();
        if (total == null) {
            return;
        }
        console().say(output.output() + ":");
        console()
                .table(
                        Stream.concat(
                                        Stream.of("WINDOW", "SOURCE = DELIVERED + REJECTED"),
                                        total.sums().keySet().stream().map(column -> "SUM OF " + column))
                                .toList(),
                        Stream.concat(output.balances().stream(), Stream.of(total))
                                .<List<?>>map(balance -> Stream.concat(
                                                Stream.of(
                                                        balance.window(),
                                                        balance.source() == null
                                                                ? "not compared; " + balance.delivered() + " delivered"
                                                                : equation(
                                                                        BigDecimal.valueOf(balance.source()),
                                                                        BigDecimal.valueOf(balance.delivered()),
                                                                        BigDecimal.valueOf(balance.rejected()))),
                                                total.sums().keySet().stream()
                                                        .map(column -> Optional.ofNullable(balance.sums()
                                                                        .get(column))
                                                                .map(sum -> equation(
                                                                        sum.source(), sum.delivered(), sum.rejected()))
                                                                .orElse("")))
                                        .toList())
                                .toList());
    }

    private static String equation(BigDecimal source, BigDecimal delivered, BigDecimal rejected) {
        return source.toPlainString() + (source.compareTo(delivered.add(rejected)) == 0 ? " = " : " != ")
                + delivered.toPlainString() + " + " + rejected.toPlainString();
    }

    /** Returns the exit code. */
    private int show(VerifyReport report) {
        report.warnings().forEach(console()::warn);
        if (!json) {
            console().say("Job " + report.job() + ": " + report.status());
            report.outputs().forEach(this::showBalances);
            console()
                    .table(
                            List.of("OUTPUT", "WINDOWS", "FILES", "ROWS", "WINDOWS AGAINST SOURCE", "THROUGH CONSUMER"),
                            report.outputs().stream()
                                    .<List<?>>map(output -> List.of(
                                            output.output(),
                                            output.windows(),
                                            output.files(),
                                            output.rows(),
                                            output.windowsAgainstSource(),
                                            output.throughConsumer() ? "yes" : "no"))
                                    .toList());
            report.differences()
                    .forEach(found -> console().say(found.kind() + ": " + found.output() + ": " + found.message()));
        }
        int count = report.differences().size();
        return count == 0
                ? 0
                : console()
                        .report(
                                report.job(),
                                new DataRefusedException(
                                        "verify found " + count + (count == 1 ? " difference." : " differences.")),
                                false)
                        .exit();
    }
}
