package dev.tranche.inspect;

import dev.tranche.config.Job;
import dev.tranche.config.Output;
import dev.tranche.database.Session;
import dev.tranche.export.ExportTarget;
import dev.tranche.plan.Target;
import dev.tranche.problem.ConfigException;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunConnections;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.camel.impl.DefaultCamelContext;

/** Reads an export's files, or a load's target, back. Its working files go to the system's temporary folder, never to the project. */
public final class Verify {
    private Verify() {}

    public static VerifyReport of(Workspace workspace, RunRequest request, boolean throughConsumer, List<String> sums) {
        Job job = workspace.job(request.job());

        if (throughConsumer
                && job.outputs().stream().noneMatch(output -> output.consumer() instanceof Output.ConsumerTable)) {
            throw new ConfigException(
                    "--through-consumer needs an output with `consumer: {connection, table}`, and job " + request.job()
                            + " has none.");
        }
        return JobContext.inspect(
                workspace,
                request,
                job,
                context -> job.load() == null ? verify(context, throughConsumer, sums) : LoadProof.of(context, sums));
    }

    private static VerifyReport verify(JobContext context, boolean throughConsumer, List<String> sums) {
        List<FolderProof> folders = ExportTarget.survey(context, new DefaultCamelContext(false)).stream()
                .map(target -> FolderProof.of(target, context.spool().folder()))
                .toList();
        folders.forEach(folder -> folder.checkListing(context.job().name()));
        Predicate<Window> wanted = window -> true;
        Optional<Period> range = Optional.empty();
        if (context.job().database().isPresent()) {
            try (var connections = new RunConnections(context, 1)) {
                var source = new SourceProof(context, connections.openSource(), sums);
                source.compare(folders, connections);
                range = source.range();
                // The consumer counts every file, whatever the range.
                if (!throughConsumer && ProofScope.isGiven(context)) {
                    wanted = source::covers;
                }
            }
        } else if (!sums.isEmpty()) {
            throw new ConfigException(
                    "--sum needs a source to add up, and job " + context.job().name() + " exports files.");
        } else {
            folders.stream()
                    .filter(folder -> folder.windows().isEmpty())
                    .forEach(folder -> folder.differs(
                            VerifyReport.Kind.UNCOMPARED, null, "nothing is published, so nothing was compared"));
            context.warn("job " + context.job().name()
                    + " exports files, so its folders were held against their manifests only.");
            folders.forEach(Verify::compareColumnNames);
        }
        var summaries = new ArrayList<VerifyReport.Output>();
        for (FolderProof folder : folders) {
            folder.readOthers(wanted);
            summaries.add(folder.summary(throughConsumer && countThroughConsumer(context, folder)));
        }
        return VerifyReport.of(
                context,
                range,
                summaries,
                folders.stream()
                        .flatMap(folder -> folder.differences().stream())
                        .toList());
    }

    /** With no source to give the types, the names are all that can be held against the consumer. */
    private static void compareColumnNames(FolderProof folder) {
        folder.target()
                .consumer()
                .filter(consumer -> folder.layout().isPresent())
                .ifPresent(consumer -> {
                    var shift = ColumnShift.between(
                            consumer.columns().stream().map(Target::name).toList(), folder.columns());
                    shift.causes().forEach(cause -> folder.differs(VerifyReport.Kind.LAYOUT, null, cause));
                });
    }

    private static boolean countThroughConsumer(JobContext context, FolderProof folder) {
        Output output = folder.target().output();
        if (!(output.consumer() instanceof Output.ConsumerTable consumer)) {
            return false;
        }
        if (folder.total().isEmpty()) {
            context.warn(
                    output + " was not counted through its consumer, because some of its files could not be read.");
            return false;
        }
        try (Session session = context.workspace().databases().open(consumer.connection())) {
            ConsumerProof.compare(
                    session, consumer.table(), folder, folder.total().orElseThrow());
        }
        return true;
    }
}
