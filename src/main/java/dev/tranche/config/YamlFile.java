package dev.tranche.config;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Secrets;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses one configuration file into nodes that know their line. */
final class YamlFile {
    private static final int MOST_BYTES = 1024 * 1024;
    private static final int DEEPEST = 20;
    private static final LoadSettings SETTINGS =
            LoadSettings.builder().setSchema(new CoreSchema()).build();

    private YamlFile() {}

    static Setting read(Path file, String shownAs, Shape shape, UnaryOperator<String> expand, Secrets secrets) {
        return parseWhole(text(file, shownAs), shownAs, shape, expand, secrets);
    }

    static Setting parseWhole(String text, String shownAs, Shape shape, UnaryOperator<String> expand, Secrets secrets) {
        return parse(text, shownAs, shape, expand, secrets)
                .orElseThrow(() -> new ConfigException(shownAs + " is empty."));
    }

    static String text(Path file, String shownAs) {
        try {
            if (Files.size(file) > MOST_BYTES) {
                throw new ConfigException(shownAs + " is larger than 1 MiB, the limit for a configuration file.");
            }
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw new ConfigException(shownAs + " is not UTF-8 text. Save it as UTF-8.", e);
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + shownAs, e);
        }
    }

    static Optional<Setting> parse(
            String text, String shownAs, Shape shape, UnaryOperator<String> expand, Secrets secrets) {
        try {
            refuseDeepNesting(text, shownAs);
            return new Compose(SETTINGS)
                    .composeString(text)
                    .map(root -> new Setting(new Setting.Origin(shownAs, expand, secrets), root, shape));
        } catch (MarkedYamlEngineException e) {
            // The parser's own message quotes the line, which may hold a password, and so may the name of an alias.
            String line =
                    e.getProblemMark().map(mark -> ":" + (mark.getLine() + 1)).orElse("");
            throw new ConfigException(
                    shownAs + line + ": not valid YAML: "
                            + e.getProblem().replaceAll("(alias|handle) .*", "$1")
                            + ". Indent with spaces, and put quotes round values that hold ${...}, a colon or a leading * or &.");
        } catch (YamlEngineException e) {
            throw new ConfigException(shownAs + ": not valid YAML: " + e.getMessage());
        }
    }

    /** The composer recurses, so depth is measured on the flat stream of events first. */
    private static void refuseDeepNesting(String text, String shownAs) {
        int depth = 0;
        for (Event event : new Parse(SETTINGS).parseString(text)) {
            if (event instanceof CollectionEndEvent) {
                depth--;
            } else if (event instanceof CollectionStartEvent && ++depth > DEEPEST) {
                throw new ConfigException(shownAs + " is nested more than " + DEEPEST + " levels deep.");
            }
        }
    }
}
