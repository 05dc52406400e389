package dev.tranche.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A section of the manual, to be carried out as it is printed. */
public record Recipe(String text) {
    private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w*)\n(.*?)```");
    private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");

    public static Recipe of(String page, String heading) {
        try {
            return new Recipe(Files.readString(Path.of("docs", page))
                    .split("\n## " + heading + "\n", 2)[1]
                    .split("\n## ", 2)[0]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<String> blocks(String language) {
        return BLOCK.matcher(text)
                .results()
                .filter(block -> block.group(1).equals(language))
                .map(block -> block.group(2))
                .toList();
    }

    /** Each block of YAML, into the file that its first line names. */
    public Recipe writeFiles(TestProject project) {
        blocks("yaml")
                .forEach(block ->
                        project.write(block.lines().findFirst().orElseThrow().substring("# ".length()), block));
        return this;
    }

    /** Each must succeed. */
    public void runCommands(TestProject project) {
        List<String> lines = blocks("sh").stream().flatMap(String::lines).toList();
        assertThat(lines).isNotEmpty().allMatch(line -> line.startsWith("tranche "));
        lines.forEach(line -> project.tranche(arguments(line)).succeeded());
    }

    public static String[] arguments(String line) {
        return WORD.matcher(line.replaceFirst(" +#.*", ""))
                .results()
                .skip(1)
                .map(word -> word.group(1) != null ? word.group(1) : word.group(2))
                .toArray(String[]::new);
    }
}
