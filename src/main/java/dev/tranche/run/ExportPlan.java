package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.database.Databases;
import dev.tranche.database.Reservation;
import dev.tranche.database.TableSource;
import dev.tranche.plan.ColumnContract;
import dev.tranche.quality.RowChecker;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.camel.CamelContext;

/** All that an export will do, worked out without writing anything. {@code check} prints it; a run carries it out. */
public record ExportPlan(
        Reservation reservation,
        TableSource source,
        RowChecker checker,
        List<ExportFolder> folders,
        WindowChoice windows) {
    public static ExportPlan make(Run run, CamelContext camel) {
        Job job = run.job();
        Databases databases = run.workspace().databases();
        List<Optional<ExportOutput.Consumer>> consumers = job.outputs().stream()
                .map(output -> ExportOutput.Consumer.of(output, databases))
                .toList();

        Reservation reservation = databases.reserve(
                List.of(run.workspace().ledger().connectionOf(job.errors().table())),
                job.source().connection(),
                TableSource.connectionsFor(job));
        run.onClose(reservation::close);
        var source = new TableSource(job, reservation, run.parameters()::bind);

        var contract = new ColumnContract(source.columns(), source.computed(), job.columns(), job.ignore());
        List<ExportOutput> outputs = IntStream.range(0, consumers.size())
                .mapToObj(i -> ExportOutput.of(job.outputs().get(i), consumers.get(i), contract))
                .toList();
        contract.refuseUnusedEntries(
                outputs.stream().flatMap(output -> output.mappings().stream()).toList());
        var checker = new RowChecker(
                outputs.stream()
                        .map(output -> new RowChecker.Destination(output.mappings(), output.format()))
                        .toList(),
                job.zone());

        List<ExportFolder> folders = ExportFolder.survey(run, outputs, camel);
        return new ExportPlan(reservation, source, checker, folders, new WindowChoice(run, source, folders));
    }
}
