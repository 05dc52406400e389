package dev.tranche.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tranche.config.Job;
import dev.tranche.config.Json;
import dev.tranche.config.Output;
import dev.tranche.export.Export;
import dev.tranche.export.ExportOutput;
import dev.tranche.export.ExportPlan;
import dev.tranche.export.ExportTarget;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.publish.PublishedFolder;
import dev.tranche.row.Sha256;
import dev.tranche.run.Parameters;
import dev.tranche.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a run has found out that its workers must not find out again, since they could find something else. It lies in
 * the staging, so that orders stay small however wide the consumer is.
 *
 * @param consumers one for each output
 * @param columns a hash of the outputs as they came out of the column contract
 * @param parallel what the writers' memory is divided by, which decides where Parquet's row groups end
 */
record RunBrief(Parameters.Evaluated parameters, List<OfOutput> consumers, String columns, int parallel) {
    record OfOutput(
            ExportTarget.@Nullable Wanted wanted,
            boolean needsHexPrefix,
            String header,
            Map<String, Integer> fieldIds) {}

    /** A column type's questions, such as {@code isNumber}, are not part of it. */
    private static final ObjectMapper MAPPER =
            Json.MAPPER.copy().setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE);

    static RunBrief of(Export export) {
        Job job = export.run().job();
        ExportPlan plan = export.plan();
        return new RunBrief(
                export.run().context().parameters().evaluated(),
                plan.folders().stream()
                        .map(folder -> {
                            ExportTarget target = folder.output().target();
                            return new OfOutput(
                                    target.consumer().orElse(null),
                                    target.needsHexPrefix(),
                                    export.header(folder),
                                    folder.output().fieldIds());
                        })
                        .toList(),
                columnsOf(job, plan.outputs(), plan.changes().isPresent()),
                // No one worker holds all of a large `parallel`, and tiny row groups would serve nobody.
                Math.min(job.parallel(), Job.USUAL_PARALLEL));
    }

    static String columnsOf(Job job, List<ExportOutput> outputs, boolean hasRowVersions) {
        return Sha256.of(ExportOutput.settings(outputs, job) + " " + hasRowVersions);
    }

    /** A worker never looks at what the folder holds. */
    ExportTarget target(int position, Output output, Store store) {
        OfOutput consumer = consumers.get(position);
        return new ExportTarget(
                output,
                new PublishedFolder(store, output.folder(), output.toString(), Optional.empty(), List.of()),
                Optional.ofNullable(consumer.wanted()),
                consumer.needsHexPrefix(),
                List.of(),
                consumer.fieldIds());
    }

    byte[] toJson() {
        return Json.write(MAPPER.valueToTree(this)).getBytes(UTF_8);
    }

    static RunBrief parse(byte[] json) {
        try {
            return MAPPER.readValue(json, RunBrief.class);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read the run's brief", e);
        }
    }
}
