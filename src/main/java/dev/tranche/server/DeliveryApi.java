package dev.tranche.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.FileGlob;
import dev.tranche.config.Job;
import dev.tranche.config.Source;
import dev.tranche.inspect.Check;
import dev.tranche.ledger.JobHistory;
import dev.tranche.ledger.JobLock;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.run.RunRequest;
import dev.tranche.run.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Lists a job's files, takes new ones, and tries failed ones again. */
final class DeliveryApi {
    private static final String PATH = "/api/jobs/:job/deliveries";
    private static final int LONGEST_NAME = 200;

    private record Listing(
            List<Deliveries.Unloaded> failed, List<Deliveries.Unloaded> waiting, List<JobHistory.FileResult> read) {}

    record Chosen(List<String> files, boolean force) {
        Chosen {
            files = List.copyOf(files);
        }
    }

    private final Workspace workspace;
    private final RunApi runs;
    private final Attention attention;
    private final Transfers transfers;

    DeliveryApi(Workspace workspace, RunApi runs, Attention attention, Transfers transfers) {
        this.attention = attention;
        this.workspace = workspace;
        this.runs = runs;
        this.transfers = transfers;
    }

    void addTo(Endpoints api) {
        api.serve(api.forReaders(PATH), this::list);
        transfers.receive(api, PATH, this::upload);
        api.handle(api.router().post(PATH + "/retry"), this::retry);
        api.serve(api.router().post(PATH + "/set-aside"), this::setAside);
    }

    static RunRequest runOf(Job job, List<Path> files, boolean force) {
        return new RunRequest(
                job.name(), null, null, null, Map.of(), files, force ? Set.of(RunRequest.Flag.FORCE) : Set.of());
    }

    private Listing list(Call call) {
        Job job = call.job();
        var deliveries = new Deliveries(workspace, job);
        int most = call.limit(Call.MOST_LISTED);
        return new Listing(
                deliveries.failed(most),
                deliveries.waiting(most),
                job.source() instanceof Source.FilePattern
                        ? workspace
                                .ledger()
                                .history(job.name())
                                .files(call.query("search").orElse(""), most)
                        : List.of());
    }

    private static Source.FilePattern sourceOf(Job job) {
        if (job.source() instanceof Source.FilePattern files) {
            return files;
        }
        throw Refusal.wrong("Job " + job.name() + " reads no files.");
    }

    private void upload(Call call, Path received) {
        Job job = call.job();
        Source.FilePattern source = sourceOf(job);
        String name = call.query("name").orElse("");
        if (!name.matches("[^./\\\\\\p{Cc}][^/\\\\\\p{Cc}]*") || name.getBytes(UTF_8).length > LONGEST_NAME) {
            throw Refusal.wrong(
                    "A file's name has up to " + LONGEST_NAME + " bytes and no folder, and does not start with a dot.");
        }
        if (!source.matches(name) || FileGlob.isUnfinished(name)) {
            throw Refusal.wrong(
                    name + " is not one of this job's files, whose names are like " + source.pattern() + ".");
        }
        if (received.toFile().length() == 0) {
            throw Refusal.wrong(name + " is empty.");
        }
        try {
            Path file = Files.move(
                    received,
                    Files.createDirectory(received.resolveSibling("named")).resolve(name));
            try {
                Check.of(workspace, runOf(job, List.of(file), true), false);
            } catch (TrancheException problem) {
                throw problem.reworded(problem.getMessage().replace(file.toString(), name));
            }
            new Deliveries(workspace, job).admit(file, name);
        } catch (IOException e) {
            throw OperationFailedException.cannot("put " + name + " into inbox/" + job.name(), e);
        } catch (InvalidPathException e) {
            throw Refusal.wrong("The server's locale cannot spell " + name + ". Rename the file.");
        }
        call.answer(202, Map.of("name", name));
    }

    private static Chosen chosen(Call call, Set<String> inInbox, Set<String> inStore) {
        Chosen chosen = call.body(Chosen.class, "{\"files\": [\"day.csv\"]}");
        if (chosen.files().isEmpty()) {
            throw Refusal.wrong("Choose a file.");
        }
        for (String name : chosen.files()) {
            if (!inInbox.contains(name) && !inStore.contains(name)) {
                throw Refusal.notFound(
                        "failed file " + name + " of this job. Someone may have dealt with it meanwhile");
            }
        }
        return chosen;
    }

    private void retry(Call call) {
        Job job = call.job();
        sourceOf(job);
        var deliveries = new Deliveries(workspace, job);
        Map<String, Path> failed = deliveries.failedInInbox();
        Chosen chosen =
                chosen(call, failed.keySet(), deliveries.refusedInStore().keySet());
        List<Path> local = chosen.files().stream()
                .distinct()
                .flatMap(name -> Stream.ofNullable(failed.get(name)))
                .toList();
        if (!local.isEmpty() && !failed.keySet().containsAll(chosen.files())) {
            throw Refusal.wrong("Files of the inbox and of the store cannot be tried together.");
        }
        // A run finds a store's file by the end of a path that this machine does not have.
        Path nowhere = workspace.project().folder().resolve("var/store");
        List<Path> files = local.isEmpty()
                ? chosen.files().stream().distinct().map(nowhere::resolve).toList()
                : local;
        runs.start(
                call,
                runOf(job, files, chosen.force()),
                outcome -> local.forEach(file -> {
                    try {
                        deliveries.putAway(file, outcome.report());
                    } catch (IOException e) {
                        throw OperationFailedException.cannot("put away " + file, e);
                    }
                }));
    }

    /** Under the job's lock, so that no run is reading the file. */
    private Listing setAside(Call call) {
        Job job = call.job();
        var deliveries = new Deliveries(workspace, job);
        JobLock lock = workspace.ledger().lock(job.name());
        try (lock) {
            Map<String, Path> failed = deliveries.failedInInbox();
            Map<String, Long> refused = deliveries.refusedInStore();
            for (String name :
                    Set.copyOf(chosen(call, failed.keySet(), refused.keySet()).files())) {
                Path file = failed.get(name);
                Optional.ofNullable(
                                file == null
                                        ? refused.get(name)
                                        : deliveries.withReason(name, file).run())
                        .ifPresent(workspace.ledger().history(job.name())::dismissFailure);
                if (file != null) {
                    deliveries.setAside(file);
                }
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("set the file aside", e);
        }
        attention.lookAgainAt(job.name());
        return list(call);
    }
}
