package dev.tranche.run;

import dev.tranche.config.Job;
import dev.tranche.config.Project;
import dev.tranche.config.Trigger;
import dev.tranche.ledger.RunOrder;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.store.Sighting;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which job to run, and how this run differs from the job's usual ones. Dates are date expressions, as written. */
public record RunRequest(
        String job,
        @Nullable String from,
        @Nullable String to,
        @Nullable String asOf,
        Map<String, String> params,
        List<Path> files,
        Set<Flag> flags,
        List<Sighting> polled) {
    /** {@code polled} has the files of the job's store that the server has found, and is empty for a run that lists it itself. */
    public RunRequest(
            String job,
            @Nullable String from,
            @Nullable String to,
            @Nullable String asOf,
            Map<String, String> params,
            List<Path> files,
            Set<Flag> flags) {
        this(job, from, to, asOf, params, files, flags, List.of());
    }

    private static final int MOST_FILES_RECORDED = 20;

    public enum Flag {
        FORCE,
        REBUILD,
        ADOPT,
        REPLAY,
        DRY_RUN,
        /** The server takes the inbox's files itself, once they are complete. */
        LEAVE_INBOX
    }

    public static RunRequest of(String job) {
        return new RunRequest(job, null, null, null, Map.of(), List.of(), Set.of());
    }

    public static RunRequest of(String job, Trigger trigger) {
        return new RunRequest(
                job,
                trigger.from(),
                trigger.to(),
                null,
                trigger.params(),
                List.of(),
                trigger.force() ? Set.of(Flag.FORCE) : Set.of());
    }

    public RunRequest with(Flag flag) {
        return new RunRequest(
                job,
                from,
                to,
                asOf,
                params,
                files,
                Stream.concat(flags.stream(), Stream.of(flag)).collect(Collectors.toSet()),
                polled);
    }

    public RunRequest withPolled(List<Sighting> found) {
        return new RunRequest(job, from, to, asOf, params, files, flags, found);
    }

    /** For one of several jobs that were asked for together. Only those that have windows can take a range. */
    public RunRequest suitedTo(Job given) {
        return given.window() != null && given.database().isPresent()
                ? this
                : new RunRequest(job, null, null, asOf, params, files, flags);
    }

    /** Refuses dates that cannot be read, and parameters that do not exist, without evaluating any. */
    public void validate(Project project) {
        Set<String> known = project.parameterNames();
        params.forEach((name, value) -> {
            if (!known.contains(name)) {
                throw new ConfigException("--param: there is no parameter `" + name + "` in config/tranche.yaml."
                        + Suggestions.didYouMean(name, known));
            }
            Parameters.parse("--param " + name, value, known);
        });
        Optional.ofNullable(from).ifPresent(date -> Parameters.parse("--from", date, known));
        Optional.ofNullable(to).ifPresent(date -> Parameters.parse("--to", date, known));
    }

    void refuseIfUnsuited(Job given) {
        if (given.isCommand() && (has(Flag.REPLAY) || !files.isEmpty())) {
            throw new ConfigException("Job " + job + " is a command, which moves no rows.");
        }
        if (has(Flag.REPLAY) && given.load() == null) {
            throw new ConfigException(
                    "Job " + job + " is an export, which has nothing to replay. Correct the source, and run it again.");
        }
        if (!files.isEmpty() && !has(Flag.REPLAY) && given.database().isPresent()) {
            throw new ConfigException("--file is for a job with `source.files`, and " + job + " reads a database.");
        }
    }

    public boolean has(Flag flag) {
        return flags.contains(flag);
    }

    public boolean overridesParameters() {
        return asOf != null || !params.isEmpty();
    }

    /** Such a run did not cover the job's own range, so {@code last-success} does not count it. */
    public boolean hasOverrides() {
        return from != null || to != null || overridesParameters() || has(Flag.REPLAY);
    }

    /** Null for a usual run. */
    @Nullable
    RunOrder order() {
        List<String> options = Stream.of(Flag.FORCE, Flag.REBUILD, Flag.ADOPT, Flag.REPLAY)
                .filter(this::has)
                .map(flag -> flag.name().toLowerCase(Locale.ROOT))
                .toList();
        List<String> names = Stream.concat(
                        files.stream().map(file -> String.valueOf(file.getFileName())),
                        polled.stream().map(seen -> seen.file().key()))
                .limit(MOST_FILES_RECORDED)
                .toList();
        return hasOverrides() || !options.isEmpty() || !names.isEmpty()
                ? new RunOrder(from, to, asOf, params, names, options)
                : null;
    }
}
