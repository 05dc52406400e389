package dev.tranche.config;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.problem.TrancheException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of {@code config/jobs}, and the jobs that they define. */
public final class JobFiles {
    public static final String JOB_NAME = "\\w[\\w.-]{0,149}";

    private static final Pattern JOB_FILE = Pattern.compile("([^.].*)\\.ya?ml");

    private final Project project;
    private final Setting defaults;

    /** A family's file is asked for once for each of its tables. */
    private final Map<String, Parsed> parsed = new ConcurrentHashMap<>();

    private record Parsed(String text, Setting keys) {}

    JobFiles(Project project, Setting defaults) {
        this.project = project;
        this.defaults = defaults;
    }

    /** By name, without the ending. */
    public SortedMap<String, Path> all() {
        var jobs = new TreeMap<String, Path>();
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(project.folder().resolve("config/jobs"))) {
            for (Path file : files) {
                Matcher name = JOB_FILE.matcher(file.getFileName().toString());
                if (name.matches()) {
                    jobs.put(name.group(1), file);
                }
            }
            return jobs;
        } catch (NoSuchFileException e) {
            return jobs;
        } catch (IOException e) {
            throw OperationFailedException.cannot("list config/jobs", e);
        }
    }

    /** The name of the file that defines a job: its own, or its family's. A job's name that passes is safe in a path or URI. */
    public String fileOf(String job) {
        boolean safe = job.matches(JOB_NAME);
        for (int end = job.length(); safe && end > 0; end = job.lastIndexOf('.', end - 1)) {
            String name = job.substring(0, end);
            if (!paths(name).isEmpty() && (end == job.length() || family(name).isPresent())) {
                return name;
            }
        }
        if (!safe && (all().containsKey(job) || all().containsKey(job.replaceFirst("(?s)\\..*", "")))) {
            throw new ConfigException(
                    "`" + job + "` cannot be a job's name, which has up to 150 letters, digits, `_`, `-` and `.`.");
        }
        throw new ConfigException(
                "There is no job `" + job + "` in config/jobs." + Suggestions.didYouMean(job, all().keySet()));
    }

    private List<Path> paths(String name) {
        return Stream.of(".yaml", ".yml")
                .map(ending -> project.folder().resolve("config/jobs/" + name + ending))
                .filter(Files::isRegularFile)
                .toList();
    }

    private Setting asWritten(String name) {
        List<Path> paths = paths(name);
        if (paths.size() != 1) {
            throw new ConfigException("config/jobs must have one of " + name + ".yaml and " + name + ".yml.");
        }
        String shown = "config/jobs/" + paths.get(0).getFileName();
        String text = YamlFile.text(paths.get(0), shown);
        Parsed known = parsed.get(shown);
        if (known == null || !known.text().equals(text)) {
            known = new Parsed(
                    text, YamlFile.parseWhole(text, shown, JobReader.KEYS, project::expand, project.secrets()));
            parsed.put(shown, known);
        }
        return known.keys();
    }

    /** The file's keys over the project's defaults, and under the overrides for this table. */
    private Setting read(String file, Optional<TableFamily.Member> member) {
        Setting own = asWritten(file);
        UnaryOperator<String> expand =
                member.map(table -> filling(table.name(), own)).orElse(project::expand);
        Setting job = own.expanding(expand);
        for (Map.Entry<String, Setting> override :
                job.findOrEmpty("overrides").entries().entrySet()) {
            if (member.filter(table -> table.isMeantBy(override.getKey())).isPresent()) {
                job = override.getValue().withKeys().over(job);
            }
        }
        Set<String> given = job.entries().keySet();
        return job.over(defaults.expanding(expand)
                .without(key -> JobReader.SECTIONS_THAT_SET_ITS_KIND.contains(key) && !given.contains(key)));
    }

    /** In a target's name, a dot would set off a schema. */
    private UnaryOperator<String> filling(String member, Setting file) {
        String name = file.find("load").isPresent() ? member.replace('.', '_') : member;
        return text -> project.expand(text.replaceAll("(?<!\\$)\\{name}", name)
                .replaceAll("(?<!\\$)\\{NAME}", name.toUpperCase(Locale.ROOT)));
    }

    public Optional<TableFamily> family(String file) {
        Setting job = JobReader.withKeys(read(file, Optional.empty()));
        return job.find("source")
                .flatMap(source -> source.find("tables"))
                .map(tables -> TableFamily.read(file, job, project));
    }

    private Optional<TableFamily.Member> guess(String file, String job) {
        return file.equals(job) ? Optional.empty() : family(file).map(family -> family.guess(job));
    }

    Job job(String name) {
        String file = fileOf(name);
        return job(name, file, guess(file, name));
    }

    public Job job(TableFamily family, TableFamily.Member member) {
        return job(member.job(), family.file(), Optional.of(member));
    }

    private Job job(String name, String file, Optional<TableFamily.Member> member) {
        return new JobReader(project, name, member.map(TableFamily.Member::table), read(file, member)).read();
    }

    /** What a job's file says about when to run it and whom to tell, as far as that can be read when the rest cannot. */
    public record Outline(Job.Timing timing, List<Notification> notifications) {}

    public Outline outline(String job) {
        Optional<Setting> file = ifReadable(() -> {
            String name = paths(job).isEmpty() || !job.matches(JOB_NAME) ? fileOf(job) : job;
            return read(name, guess(name, job));
        });
        Function<Function<Setting, Setting>, Optional<Schedule>> cron = key -> file.flatMap(keys -> ifReadable(() -> {
            ZoneId zone = keys.find("time-zone").map(Project::zone).orElseGet(project::zone);
            return key.apply(keys).parsed(text -> Schedule.parse(text, zone));
        }));
        return new Outline(
                new Job.Timing(
                        cron.apply(keys -> keys.get("schedule")).orElse(null),
                        file.flatMap(keys -> ifReadable(() -> keys.texts("needs")))
                                .orElse(List.of()),
                        cron.apply(keys -> keys.get("expect").get("by")).orElse(null)),
                file.flatMap(keys -> ifReadable(() -> keys.items("notify"))).orElse(List.of()).stream()
                        .flatMap(entry -> ifReadable(() -> Notification.read(entry)).stream())
                        .toList());
    }

    private static <T> Optional<T> ifReadable(Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (TrancheException unreadable) {
            return Optional.empty();
        }
    }

    /** Whether a job is still there, and names such a table as its target. One that cannot be read here may. */
    public boolean mayLoad(String job, TableName table) {
        if (all().keySet().stream().noneMatch(file -> job.equals(file) || job.startsWith(file + "."))) {
            return false;
        }
        try {
            LoadConfig load = job(job).load();
            return load != null && load.table().name().equalsIgnoreCase(table.name());
        } catch (ConfigException lacksAVariablePerhaps) {
            return true;
        }
    }

    /** What the other job files load. One that cannot be read is passed over. */
    public Map<String, LoadConfig> loadsOtherThan(String job) {
        var loads = new TreeMap<String, LoadConfig>();
        String own = fileOf(job);
        for (String other : all().keySet()) {
            try {
                // A family whose target does not have {name} in it loads one table from many jobs.
                if (!other.equals(own) || !own.equals(job)) {
                    new JobReader(project, other, Optional.empty(), read(other, Optional.empty()))
                            .load()
                            .ifPresent(found -> loads.put(other, found));
                }
            } catch (ConfigException unreadable) {
                // Its own run will say why.
            }
        }
        return loads;
    }
}
