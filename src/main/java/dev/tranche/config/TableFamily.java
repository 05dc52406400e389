package dev.tranche.config;

import dev.tranche.row.Names;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;

/** A job file with {@code source.tables}: each table that matches is a job, named after the file and what {@code *} matched. */
public record TableFamily(String file, ConnectionConfig connection, TableName pattern, List<String> except) {
    static TableFamily read(String file, Setting source, Project project) {
        TableName pattern = source.get("tables").parsed(TableName::parse);
        if (!pattern.name().matches("[^*]*\\*[^*]*")) {
            throw source.get("tables").wrong("the table's name must have exactly one `*`.");
        }
        return new TableFamily(file, project.connection(source.get("connection")), pattern, source.texts("except"));
    }

    /** The job's name, if this table is one of the family. Letter case makes no difference. */
    public Optional<String> jobFor(String table) {
        Matcher match = Names.wildcard(pattern.name().toLowerCase(Locale.ROOT)).matcher(table.toLowerCase(Locale.ROOT));
        if (!match.matches()) {
            return Optional.empty();
        }
        String name = match.group(1);
        List<String> spellings = List.of(
                name,
                table.toLowerCase(Locale.ROOT),
                pattern.sibling(table).toString().toLowerCase(Locale.ROOT));
        boolean excepted = except.stream()
                .anyMatch(entry -> spellings.stream()
                        .anyMatch(Names.wildcard(entry.toLowerCase(Locale.ROOT)).asMatchPredicate()));
        return excepted || name.isEmpty() ? Optional.empty() : Optional.of(file + "." + name);
    }

    TableName tableOf(String member) {
        return pattern.sibling(pattern.name().replace("*", member));
    }
}
