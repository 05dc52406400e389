package dev.tranche.server;

import dev.tranche.config.DateExpression;
import dev.tranche.config.Job;
import dev.tranche.config.Moment;
import dev.tranche.config.Parameter;
import dev.tranche.config.Project;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.Parameters;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the project's parameters come to, now and in each job's next run. One serves one request. */
final class ParameterViews {
    /** {@code value} is as of now in the project's zone; there is none where it is {@code perJob}, hanging on a last success. */
    record View(
            String name,
            @Nullable String definition,
            @Nullable String value,
            @Nullable String problem,
            boolean perJob,
            List<Use> jobs) {}

    /** {@code value} is that of a run that starts now, and {@code scheduled} that of the one at {@code next}. */
    record Use(
            String job,
            String zone,
            @Nullable String value,
            @Nullable Instant next,
            @Nullable String scheduled,
            @Nullable String problem) {}

    private record Evaluation(String job, ZonedDateTime time) {}

    private final Workspace workspace;
    private final Project project;
    private final boolean readOnly;
    private final Instant now;

    /** Jobs of one zone and schedule share their values, so that a thousand of them do not each run a parameter's query. */
    private final Map<Evaluation, Parameters> evaluations = new HashMap<>();

    ParameterViews(Workspace workspace, boolean readOnly) {
        this.workspace = workspace;
        this.readOnly = readOnly;
        project = workspace.project();
        now = project.now().truncatedTo(ChronoUnit.SECONDS);
    }

    List<View> of(List<Job> jobs) {
        return project.parameterNames().stream().map(name -> view(name, jobs)).toList();
    }

    private View view(String name, List<Job> jobs) {
        String definition = null;
        try {
            definition = project.secrets().hide(project.parameter(name).definition());
            String value = value(name, "", now.atZone(project.zone()));
            boolean perJob = at("", now.atZone(project.zone())).followsLastSuccess(name);
            return new View(
                    name,
                    definition,
                    perJob ? null : value,
                    null,
                    perJob,
                    jobs.stream()
                            .filter(job -> usedBy(job).contains(name))
                            .map(job -> use(name, job, perJob ? job.name() : ""))
                            .toList());
        } catch (TrancheException e) {
            return new View(name, definition, null, told(e), false, List.of());
        }
    }

    private Use use(String name, Job job, String whose) {
        String zone = TimeZone.getTimeZone(job.zone()).getID();
        Instant next = Optional.ofNullable(job.schedule())
                .flatMap(cron -> cron.next(now))
                .orElse(null);
        try {
            return new Use(
                    job.name(),
                    zone,
                    value(name, whose, now.atZone(job.zone())),
                    next,
                    next == null ? null : value(name, whose, next.atZone(job.zone())),
                    null);
        } catch (TrancheException e) {
            return new Use(job.name(), zone, null, next, null, told(e));
        }
    }

    private String told(TrancheException problem) {
        return readOnly ? Withholding.TEXT : project.secrets().hide(problem.getMessage());
    }

    private Parameters at(String job, ZonedDateTime time) {
        return evaluations.computeIfAbsent(
                new Evaluation(job, time), unused -> new Parameters(workspace, RunRequest.of(job), time));
    }

    private @Nullable String value(String name, String job, ZonedDateTime time) {
        return at(job, time).parameter(name).map(Moment::toString).orElse(null);
    }

    private Set<String> usedBy(Job job) {
        var toFollow = new ArrayDeque<>(job.boundParameters());
        toFollow.addAll(job.parametersOfRules(project.parameterNames()));
        Stream.ofNullable(job.window())
                .flatMap(window -> Stream.of(window.from(), window.to(), window.freezeBefore()))
                .filter(Objects::nonNull)
                .flatMap(ParameterViews::named)
                .forEach(toFollow::add);
        var used = new HashSet<String>();
        while (!toFollow.isEmpty()) {
            String name = toFollow.remove();
            if (used.add(name)) {
                toFollow.addAll(restsOn(name));
            }
        }
        return used;
    }

    private List<String> restsOn(String name) {
        try {
            Parameter parameter = project.parameter(name);
            return parameter instanceof Parameter.Queried queried
                    ? queried.sql().parameters()
                    : parameter instanceof Parameter.Computed computed
                            ? named(computed.expression()).toList()
                            : List.of();
        } catch (ConfigException shownInItsOwnView) {
            return List.of();
        }
    }

    private static Stream<String> named(DateExpression date) {
        return date.anchor() instanceof DateExpression.Reference reference
                ? Stream.of(reference.parameter())
                : Stream.empty();
    }
}
