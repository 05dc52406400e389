package dev.tranche.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The page's tables of keys are generated from the declarations; the text round them is not. */
class ReferencePageTest {
    private static final Path PAGE = Path.of("docs/configuration.md");
    private static final Pattern TABLE = Pattern.compile("(?m)^<!-- keys: (\\S+) -->\n\n(?:\\|.*\n)*");

    @Test
    void hasAnUpToDateTableForEverySection() throws IOException {
        var sections = new LinkedHashMap<String, Shape.Section>();
        collect("project", Project.KEYS, sections);
        collect("job", JobReader.KEYS, sections);
        collect("trigger", Trigger.KEYS, sections);
        String page = Files.readString(PAGE);
        assertThat(TABLE.matcher(page).results().map(table -> table.group(1)))
                .as("the `<!-- keys: SECTION -->` lines of " + PAGE)
                .containsExactlyInAnyOrderElementsOf(sections.keySet());

        String current = TABLE.matcher(page)
                .replaceAll(found -> Matcher.quoteReplacement(table(found.group(1), sections.get(found.group(1)))));
        if (Boolean.getBoolean("update")) {
            Files.writeString(PAGE, current);
        }
        assertThat(PAGE)
                .as("to update the page, run `mvn test -Dtest=ReferencePageTest -Dupdate`")
                .hasContent(current);
    }

    private static void collect(String path, Shape shape, Map<String, Shape.Section> sections) {
        if (shape instanceof Shape.Section section && !sections.containsValue(section)) {
            sections.put(path, section);
            section.keys().forEach(key -> collect(path + "." + key.name(), key.shape(), sections));
        } else if (shape instanceof Shape.Many many) {
            collect(path, many.item(), sections);
        } else if (shape instanceof Shape.Named named) {
            collect(path, named.value(), sections);
        } else if (shape instanceof Shape.Either either) {
            collect(path, either.section(), sections);
        }
    }

    private static String table(String path, Shape.Section section) {
        return "<!-- keys: " + path + " -->\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n"
                + section.keys().stream()
                        .map(key -> "| `%s` | %s | %s | %s |\n"
                                .formatted(key.name(), kind(key.shape()), absence(key.absence()), key.description()))
                        .collect(joining());
    }

    private static String absence(Key.Absence absence) {
        if (absence instanceof Key.Default given) {
            return "`" + given.value() + "`";
        }
        if (absence instanceof Key.Derived derived) {
            return derived.how();
        }
        return absence instanceof Key.Required ? "**required**" : "";
    }

    private static String kind(Shape shape) {
        if (shape instanceof Shape.Text text) {
            return text.what();
        }
        if (shape instanceof Shape.Whole whole) {
            return whole.least() + " to " + whole.most();
        }
        if (shape instanceof Shape.Choice choice) {
            return choice.words().stream().map(word -> "`" + word + "`").collect(joining(", "));
        }
        if (shape instanceof Shape.Many many) {
            return "list: " + kind(many.item());
        }
        if (shape instanceof Shape.Named named) {
            return "by name: " + kind(named.value());
        }
        if (shape instanceof Shape.JobLayer) {
            return "a job's keys";
        }
        if (shape instanceof Shape.Either either) {
            return kind(either.single()) + " or section";
        }
        return shape instanceof Shape.Flag ? "`true`, `false`" : "section";
    }
}
