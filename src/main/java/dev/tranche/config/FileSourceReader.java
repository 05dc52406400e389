package dev.tranche.config;

import static dev.tranche.config.Key.optional;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys of a {@code source} that is files. */
final class FileSourceReader {
    static final Shape.Section KEYS = Shape.section(
                    optional(
                            "files",
                            new Shape.Text("path"),
                            "The files to read. Any part may have `*` and `?`, and `**` is any number of folders."),
                    optional(
                                    "store",
                                    new Shape.Text("store name"),
                                    "The folder, bucket or SFTP server that the files are in.")
                            .otherwise("the job's inbox"),
                    optional(
                            "ready",
                            Shape.TEXT,
                            "The marker that a file waits for, such as `{file}.ok`, `{stem}.done` or `_SUCCESS`."),
                    optional(
                                    "move-to",
                                    new Shape.Text("path"),
                                    "The folder of the store that files are moved to once they are loaded.")
                            .otherwise("they stay where they are"),
                    optional("poll", Shape.DURATION, "How often the server lists the store.")
                            .otherwise("`10s`, or never for a job with a `schedule`"),
                    optional(
                                    "several",
                                    Shape.choice(Source.Several.values()),
                                    "Whether files that come together and would replace each other's rows add up, or the last one stands.")
                            .otherwise("they are refused, but the command line takes those of an inbox as parts"))
            .and(FileReading.KEYS);

    private FileSourceReader() {}

    static Source.FilePattern read(Setting source, Project project) {
        FileGlob glob = source.get("files").parsed(FileGlob::parse);
        return new Source.FilePattern(
                glob,
                FileReading.read(source),
                source.find("several")
                        .map(several -> several.choice(Source.Several.class))
                        .orElse(null),
                source.find("ready")
                        .map(ready -> ready.parsed(ReadyMarker::parse))
                        .orElse(null),
                pickup(source, glob, project));
    }

    private static @Nullable Pickup pickup(Setting source, FileGlob glob, Project project) {
        if (source.find("store").isEmpty()) {
            Stream.of("move-to", "poll", "except")
                    .forEach(key -> source.refuse(key, "with `files`, this goes with `store`."));
            return null;
        }
        source.get("files").parsed(FileSourceReader::withinStore);
        String moveTo = source.find("move-to")
                .map(folder -> folder.parsed(text -> withinStore(text.replaceFirst("/+$", "")) + "/"))
                .orElse(null);
        if (moveTo != null && (glob.base().startsWith(moveTo) || moveTo.matches("(?s).*[*?].*"))) {
            throw source.get("move-to").wrong("name one folder that the files are not in already, such as `done`.");
        }
        return new Pickup(
                project.storeToRead(source.get("store")),
                moveTo,
                source.texts("except"),
                source.find("poll").map(Setting::duration).orElse(null),
                project.settleTime());
    }

    private static String withinStore(String path) {
        if (Stream.of(path.split("/", -1)).anyMatch(part -> part.matches("\\.{0,2}"))) {
            throw new IllegalArgumentException(
                    "`" + path + "` is not a path inside the store. Write it without a leading slash, `.` or `..`.");
        }
        return path;
    }
}
