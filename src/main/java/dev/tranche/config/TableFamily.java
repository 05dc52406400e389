package dev.tranche.config;

import dev.tranche.row.Names;
import dev.tranche.row.Sha256;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A job file with {@code source.tables}: each table that matches is a job.
 *
 * @param namesByWildcard whether a table goes by what the one {@code *} matched, and not by its whole name
 * @param overridden the tables that the file has other keys for, as it spells them
 */
public record TableFamily(
        String file,
        ConnectionConfig connection,
        List<TableName> patterns,
        boolean namesByWildcard,
        List<String> except,
        List<String> overridden,
        boolean loads) {
    private static final int LONGEST_JOB = 150;
    private static final int HASH_LENGTH = 8;

    /** {@code name} is what {@code {name}} stands for. It holds nothing that SQL, a path or a variable would read. */
    public record Member(String job, String name, TableName table) {
        /** Whether an entry of {@code except} or a key of {@code overrides} means this table. */
        public boolean isMeantBy(String entry) {
            return Stream.of(name, table.name(), table.toString())
                    .map(TableFamily::lower)
                    .anyMatch(Names.wildcard(lower(entry)).asMatchPredicate());
        }
    }

    /** Of a file that has just this pattern. */
    public static TableFamily of(String file, ConnectionConfig connection, TableName pattern, boolean loads) {
        return new TableFamily(
                file, connection, List.of(pattern), hasOneWildcard(pattern), List.of(), List.of(), loads);
    }

    private static boolean hasOneWildcard(TableName pattern) {
        return pattern.name().matches("[^*]*\\*[^*]*");
    }

    static TableFamily read(String file, Setting job, Project project) {
        Setting source = job.get("source");
        Setting tables = source.get("tables");
        List<TableName> patterns = tables.items().stream()
                .map(item -> item.parsed(TableName::parse))
                .toList();
        if (patterns.isEmpty()) {
            throw tables.wrong("name at least one table or pattern.");
        }
        if (patterns.stream()
                .anyMatch(pattern -> String.valueOf(pattern.schema()).contains("*"))) {
            throw tables.wrong("a schema's name cannot have `*`. List the schemas: [sales.*, hr.*].");
        }
        return new TableFamily(
                file,
                project.connection(source.get("connection")),
                patterns,
                !tables.isList() && hasOneWildcard(patterns.get(0)),
                source.texts("except"),
                List.copyOf(job.findOrEmpty("overrides").entries().keySet()),
                job.find("load").isPresent());
    }

    /** Letter case makes no difference. The caller has listed the pattern's schema. */
    public static boolean matches(TableName pattern, TableName table) {
        return Names.wildcard(lower(pattern.name()))
                .matcher(lower(table.name()))
                .matches();
    }

    /**
     * Names the tables that match, those under {@code except} too. Of several that would get one name, the first that is
     * spelt just so keeps it, and the others get a hash of their own after it. A {@code known} member stays as it is,
     * since its name leads to its target.
     */
    public List<Member> named(List<TableName> tables, Set<Member> known) {
        var byName = new LinkedHashMap<String, List<TableName>>();
        for (TableName table : tables) {
            byName.computeIfAbsent(nameOf(table), unused -> new ArrayList<>()).add(table);
        }
        byName.remove("");
        var members = new ArrayList<Member>();
        byName.forEach((name, alike) -> {
            List<TableName> unhashed = alike.stream()
                    .filter(table -> !known.contains(member(name + "_" + hash(table), table)))
                    .toList();
            Optional<TableName> first = unhashed.stream()
                    .min(Comparator.comparing((TableName table) -> !known.contains(member(name, table)))
                            .thenComparing(table -> !stem(table.name()).equals(name)));
            alike.forEach(table ->
                    members.add(member(first.equals(Optional.of(table)) ? name : name + "_" + hash(table), table)));
        });
        members.sort(Comparator.comparing(Member::job));
        return members;
    }

    public boolean excepts(Member member) {
        return except.stream().anyMatch(member::isMeantBy);
    }

    private String stem(String table) {
        if (!namesByWildcard) {
            return table;
        }
        Matcher match = Pattern.compile(
                        Names.wildcard(patterns.get(0).name()).pattern(),
                        Pattern.DOTALL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                .matcher(table);
        return match.matches() ? match.group(1) : table;
    }

    private String nameOf(TableName table) {
        return lower(stem(table.name())).replaceAll("[^\\p{L}\\p{N}_.-]|^\\.|\\.(?=\\.)|-(?=-)", "_");
    }

    /** A job's name goes into paths and URIs, so it is ASCII. */
    private Member member(String name, TableName table) {
        String job = file + "." + name;
        if (!job.matches(JobFiles.JOB_NAME)) {
            String plain = file + "."
                    + Normalizer.normalize(name, Normalizer.Form.NFKD).replaceAll("[^\\w.-]", "");
            job = plain.substring(0, Math.min(plain.length(), LONGEST_JOB - HASH_LENGTH - 1)) + "_" + hash(table);
        }
        return new Member(job, name, table);
    }

    /** What a job's name suggests, for when the source cannot be asked. */
    Member guess(String job) {
        String name = job.substring(Math.min(job.length(), file.length() + 1));
        TableName first = patterns.get(0);
        return new Member(
                job, name, first.sibling(namesByWildcard ? first.name().replace("*", name) : name));
    }

    private static String hash(TableName table) {
        return Sha256.of(table.toString()).substring(0, HASH_LENGTH);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
