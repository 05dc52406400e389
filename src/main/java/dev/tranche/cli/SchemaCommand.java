package dev.tranche.cli;

import dev.tranche.config.ConfigSchema;
import dev.tranche.problem.ConfigException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print the JSON Schema of config/tranche.yaml or of a job file, for editors.",
        footer = {"%nExample:", "  tranche schema job > config/job.schema.json"})
final class SchemaCommand extends TrancheCommand {
    @Parameters(paramLabel = "KIND", description = "tranche or job.")
    String kind = "";

    @Override
    int execute() {
        ConfigSchema schema = Stream.of(ConfigSchema.values())
                .filter(known -> known.toString().equalsIgnoreCase(kind))
                .findFirst()
                .orElseThrow(() -> new ConfigException("There is no schema `" + kind + "`. Choose tranche or job."));
        if (json) {
            console().json(schema.json());
        } else {
            console().say(schema.text());
        }
        return 0;
    }
}
