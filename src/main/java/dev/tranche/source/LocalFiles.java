package dev.tranche.source;

import dev.tranche.config.FileGlob;
import dev.tranche.config.ReadyMarker;
import dev.tranche.config.Source;
import dev.tranche.problem.ConfigException;
import dev.tranche.run.Delivery;
import dev.tranche.run.JobContext;
import dev.tranche.run.RunRequest;
import dev.tranche.store.FolderInbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files of a job that has no store: in its inbox, and from the project's folder. */
public final class LocalFiles {
    /** Where the server puts the inbox's files. What follows is a file's name. */
    private static final Pattern PUT_AWAY = Pattern.compile("(?s)(?:taken/[^/]+|done|failed)/(.+)");

    private static final Pattern PARTITIONED = Pattern.compile("(?s)(?:^|/)((?:[^/=]+=[^/]*/)*+[^/]+)$");

    private LocalFiles() {}

    /** A file that is named on the command line, or that the server has taken. */
    public static Delivery given(Path inbox, Path file) {
        Path whole = file.toAbsolutePath().normalize();
        Matcher name = PUT_AWAY.matcher(inbox.relativize(whole).toString());
        if (!name.matches()) {
            name = PARTITIONED.matcher(whole.toString());
            if (!name.find()) {
                throw new ConfigException("--file: there is no file " + file + ".");
            }
        }
        return Delivery.local(file, name.group(1), name.group(1));
    }

    static List<Delivery> given(JobContext context, FileGlob glob) {
        Path inbox = context.workspace().project().inbox(context.job().name());
        for (Path file : context.request().files()) {
            if (!Files.isRegularFile(file)) {
                throw new ConfigException("--file: there is no file " + file + ".");
            }
        }
        return context.request().files().stream()
                .map(file -> Stream.of(inbox, context.workspace().project().folder())
                        .flatMap(root -> asMatched(root.resolve(glob.base()).normalize(), glob, file).stream())
                        .filter(any -> !PUT_AWAY.matcher(
                                        inbox.relativize(file.toAbsolutePath().normalize())
                                                .toString())
                                .matches())
                        .findFirst()
                        .orElseGet(() -> given(inbox, file)))
                .toList();
    }

    /** A file has one name, whether the pattern finds it or the user names it. */
    private static Optional<Delivery> asMatched(Path base, FileGlob glob, Path file) {
        Path whole = file.toAbsolutePath().normalize();
        return Optional.of(base.relativize(whole).toString())
                .filter(name -> glob.hasFolders() && whole.startsWith(base) && glob.matches(name))
                .map(name -> Delivery.local(file, name, glob.base() + name));
    }

    /** By name, or as versions by time. */
    static List<Delivery> matching(JobContext context, Source.FilePattern source) {
        FileGlob glob = source.glob();
        Path inbox = context.workspace().project().inbox(context.job().name());
        var found = new LinkedHashMap<Path, Delivery>();
        inInbox(inbox, glob).stream()
                .filter(file ->
                        glob.matchesLastPart(file.name()) && !FileGlob.isUnfinished(FileGlob.lastPart(file.name())))
                .forEach(file -> found.putIfAbsent(file.path(), file));
        // A bare `*.csv` means the inbox alone: the project's own folder holds downloads and other strays.
        if (!glob.base().isEmpty() || !glob.hasWildcard()) {
            below(context.workspace().project().folder().resolve(glob.base()), glob.base(), glob::enters, glob::matches)
                    .forEach(file -> found.putIfAbsent(file.path(), file));
        } else if (glob.hasFolders()) {
            Predicate<String> isOwn =
                    Pattern.compile("(?s)(inbox|var|config)(/.*)?").asMatchPredicate();
            below(
                            context.workspace().project().folder(),
                            "",
                            isOwn.negate().and(glob::enters),
                            name -> name.contains("/") && glob.matches(name))
                    .forEach(file -> found.putIfAbsent(file.path(), file));
        }
        if (context.has(RunRequest.Flag.LEAVE_INBOX)) {
            found.keySet().removeIf(file -> file.startsWith(inbox));
        }
        ReadyMarker ready = source.ready();
        List<Delivery> data = found.values().stream()
                .filter(file -> ready == null || !ready.isMarker(file.name()))
                .toList();
        List<Delivery> waiting = data.stream()
                .filter(file -> ready != null
                        && !Files.exists(Path.of(ready.of(file.path().toString()))))
                .toList();
        if (data.isEmpty()) {
            context.warn("No file matches " + source.pattern() + ". Put one in inbox/"
                    + context.job().name() + ", or name it with --file.");
        } else if (!waiting.isEmpty()) {
            context.warn(Arrivals.waitingFor(
                    source, waiting.stream().map(Delivery::name).toList()));
        }
        // The server takes files in the order they came, and the last version must be the same one here.
        Comparator<Delivery> order = Comparator.comparingLong(file -> source.several() == Source.Several.VERSIONS
                ? file.path().toFile().lastModified()
                : 0);
        return data.stream()
                .filter(file -> !waiting.contains(file))
                .sorted(order)
                .toList();
    }

    /** Every file at the top of an inbox, and those in its folders that the pattern matches. */
    public static List<Delivery> inInbox(Path inbox, FileGlob glob) {
        var found = new ArrayList<>(below(inbox, "", folder -> false, name -> true));
        Path base = inbox.resolve(glob.base()).normalize();
        Predicate<String> isPutAway = name -> PUT_AWAY.matcher(inbox.relativize(base.resolve(name)) + "/any/any")
                .matches();
        if (glob.hasFolders() && base.startsWith(inbox) && !isPutAway.test("")) {
            below(base, glob.base(), isPutAway.negate().and(glob::enters), glob::matches).stream()
                    .filter(file -> !inbox.equals(file.path().getParent()))
                    .forEach(found::add);
        }
        return found;
    }

    private static List<Delivery> below(Path folder, String base, Predicate<String> enters, Predicate<String> wanted) {
        var found = new ArrayList<Delivery>();
        if (Files.isDirectory(folder)) {
            try (var files = new FolderInbox(base, folder)) {
                files.list("", enters, file -> {
                    if (wanted.test(file.key())) {
                        found.add(Delivery.local(files.pathOf(file.key()).normalize(), file.key(), base + file.key()));
                    }
                });
            }
        }
        found.sort(Comparator.comparing(Delivery::path));
        return found;
    }
}
