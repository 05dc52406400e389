package dev.tranche.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.LocalServer;
import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.Recipe;
import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual says what the product does. */
class ManualTest extends PostgresProjectTest {
    private static final Path TUTORIAL = Path.of("docs/tutorial.md");
    private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w+) ?([^\n]*)\n(.*?)```");

    @Test
    void theTutorialShowsWhatItsCommandsPrint(@TempDir Path empty) throws IOException {
        project = new TestProject(empty);
        project.variables()
                .putAll(Map.of("SHOP_URL", db.url(), "SHOP_USER", "postgres", "SHOP_PASSWORD", "not-asked-for"));
        String page = Files.readString(TUTORIAL);

        String played = BLOCK.matcher(page).replaceAll(block -> Matcher.quoteReplacement(play(block)));

        if (Boolean.getBoolean("update")) {
            Files.writeString(TUTORIAL, played);
        } else {
            assertThat(withoutWhatVaries(played))
                    .as("to update the page, run this test with -Dupdate")
                    .isEqualTo(withoutWhatVaries(page));
        }
        assertThat(db.rows("SELECT * FROM prices ORDER BY 1"))
                .containsExactly("apple|0.40", "pear|0.50", "plum|0.30", "quince|1.10");
        try (var server = new LocalServer(project)) {
            assertThat(server.get("/api/jobs/orders").json().get("next").asText())
                    .endsWith("T02:00:00Z");
        }
    }

    private static String withoutWhatVaries(String text) {
        return text.replaceAll(" in [\\d.]+ s", "").replaceAll("\\b[a-z0-9]{8}-\\d+\\b", "ID");
    }

    private String play(MatchResult block) {
        String text = block.group(3);
        switch (block.group(1)) {
            case "sql" -> db.execute(text);
            case "yaml" -> project.write(text.lines().findFirst().orElseThrow().substring("# ".length()), text);
            case "csv" -> project.write(block.group(2), text);
            default -> {
                return text.lines()
                        .filter(line -> line.startsWith("$ "))
                        .map(line -> line + "\n" + printedBy(line.substring("$ ".length())))
                        .collect(Collectors.joining("", "```console\n", "```"));
            }
        }
        return block.group();
    }

    private String printedBy(String command) {
        if (command.startsWith("cat ")) {
            return project.read(command.substring("cat ".length()));
        }
        TestProject.Result result = project.tranche(Recipe.arguments(command));
        assertThat(result.exit()).as(result.err()).isEqualTo(command.contains("verify") ? 3 : 0);
        return (result.out() + result.err()).stripTrailing() + "\n";
    }

    private static String textOf(String folder, String ending) throws IOException {
        var text = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(ending)).toList()) {
                text.append(Files.readString(file));
            }
        }
        return text.toString();
    }

    @Test
    void eachMessageThatItQuotesIsInTheSource() throws IOException {
        String source = textOf("src/main/java", ".java").replaceAll("\"\\s*\\+\\s*\"", "");
        assertThat(Pattern.compile("(?m)^\\| `([^`]+)` \\|")
                        .matcher(Files.readString(Path.of("docs/messages.md")))
                        .results()
                        .map(row -> row.group(1)))
                .isNotEmpty()
                .filteredOn(words -> !source.contains(words))
                .isEmpty();
    }

    @Test
    void eachLinkLeadsSomewhere() throws IOException {
        var broken = new ArrayList<String>();
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            for (Path page : Stream.concat(
                            docs.filter(file -> file.toString().endsWith(".md")),
                            Stream.of(Path.of("README.md"), Path.of("CHANGELOG.md")))
                    .toList()) {
                for (MatchResult link : Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)")
                        .matcher(Files.readString(page))
                        .results()
                        .toList()) {
                    Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                    if (!Files.exists(target)
                            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                        broken.add(page + ": " + link.group());
                    }
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
