package dev.tranche.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a job's {@code rules}. */
final class RuleReader {
    private static final List<String> TESTS =
            List.of("not-null", "in", "min", "max", "pattern", "format", "references", "sql", "unique", "determines");
    private static final Set<String> NAME_THEIR_COLUMNS = Set.of("sql", "unique", "determines");

    private RuleReader() {}

    /** An entry with several tests becomes a rule for each, under one name. */
    static List<Rule> read(List<Setting> entries, Project project) {
        var rules = new ArrayList<Rule>();
        for (Setting entry : entries) {
            entry.withKeys(Stream.concat(Stream.of("name", "column", "action", "severity"), TESTS.stream())
                    .toArray(String[]::new));
            List<String> given = TESTS.stream()
                    .filter(test -> entry.find(test).isPresent()
                            && !(test.equals("max") && entry.find("min").isPresent()))
                    .toList();
            if (given.isEmpty()) {
                throw entry.wrong("give the rule one of: " + String.join(", ", TESTS) + ".");
            }
            Rule.Action action = entry.find("action")
                    .map(word -> word.choice(Rule.Action.class))
                    .orElse(Rule.Action.REJECT);
            int severity =
                    entry.find("severity").map(level -> level.integer(1, 5)).orElse(1);
            for (String test : given) {
                List<String> columns = columns(entry, test);
                String name = entry.find("name")
                        .map(Setting::text)
                        .orElse(String.join("_", columns) + (columns.isEmpty() ? "" : "_") + test);
                var rule = new Rule(name, columns, test(entry, test, project), action, severity);
                if (action != Rule.Action.IGNORE && (!test.equals("not-null") || entry.flag("not-null", true))) {
                    rules.add(rule);
                }
            }
        }
        return rules;
    }

    private static List<String> columns(Setting entry, String test) {
        if (!NAME_THEIR_COLUMNS.contains(test)) {
            return List.of(entry.get("column").text());
        }
        if (test.equals("determines")) {
            Setting determines = entry.get(test).withKeys("columns", "dependent");
            return Stream.concat(some(determines.get("columns")).stream(), some(determines.get("dependent")).stream())
                    .toList();
        }
        if (test.equals("unique")) {
            return entry.get(test).isBareLiteral() && entry.flag(test, false)
                    ? List.of(entry.get("column").text())
                    : some(entry.get(test));
        }
        return List.of();
    }

    private static List<String> some(Setting list) {
        if (list.items().isEmpty()) {
            throw list.wrong("this list is empty.");
        }
        return list.items().stream().map(Setting::text).toList();
    }

    private static Rule.Test test(Setting entry, String test, Project project) {
        Setting value = entry.get(test);
        return switch (test) {
            case "not-null" -> new Rule.NotNull();
            case "in" -> new Rule.In(some(value));
            case "min", "max" ->
                new Rule.Range(
                        entry.find("min").map(Setting::text).orElse(null),
                        entry.find("max").map(Setting::text).orElse(null));
            case "pattern" -> new Rule.Matches(value.parsed(Pattern::compile));
            case "format" -> new Rule.HasFormat(value.choice(Rule.Format.class));
            case "references" ->
                new Rule.References(
                        project.connection(
                                value.withKeys("connection", "table", "column").get("connection")),
                        value.get("table").parsed(TableName::parse),
                        value.get("column").text());
            case "sql" -> new Rule.Condition(project.sql(value));
            case "unique" -> new Rule.Unique();
            default -> new Rule.Determines(value.texts("columns").size());
        };
    }
}
