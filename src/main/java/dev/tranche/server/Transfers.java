package dev.tranche.server;

import dev.tranche.config.Project;
import dev.tranche.problem.OperationFailedException;
import io.vertx.core.file.OpenOptions;
import io.vertx.ext.web.RoutingContext;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Uploads and downloads pass through {@code var/transfers}, so that neither their size nor a slow client costs memory or a connection. */
final class Transfers {
    private static final long MOST_BYTES = 1L << 30;

    private final Path folder;

    /** The server holds its folder's lock, so what lies there was left by one that died. */
    Transfers(Project project) {
        folder = project.folder().resolve("var/transfers");
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (IOException e) {
            throw OperationFailedException.cannot("create " + folder, e);
        }
        Stream.of(Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0]))
                .forEach(Transfers::remove);
    }

    /** A folder that only this request has, and that goes when it has been answered or broken off. */
    Path folderFor(RoutingContext request) {
        try {
            Path own = Files.createTempDirectory(folder, "");
            request.addEndHandler(ended -> remove(own.toFile()));
            return own;
        } catch (IOException e) {
            throw OperationFailedException.cannot("write to " + folder, e);
        }
    }

    static void remove(File file) {
        Stream.of(Objects.requireNonNullElse(file.listFiles(), new File[0])).forEach(Transfers::remove);
        file.delete();
    }

    /** {@code handler} is given the request's body as a file, once all of it has come. */
    void receive(Endpoints endpoints, String path, BiConsumer<Call, Path> handler) {
        endpoints.router().put(path).handler(request -> {
            String length = Objects.requireNonNullElse(request.request().getHeader("Content-Length"), "");
            boolean isKnown = length.matches("\\d{1,18}");
            if (!isKnown || Long.parseLong(length) > MOST_BYTES) {
                request.response().putHeader("Connection", "close");
                Reply.error(
                                isKnown ? 413 : 411,
                                "An upload needs a Content-Length, and may have at most 1 GiB. Put a larger file into the job's inbox.")
                        .send(request);
                return;
            }
            request.request().pause();
            if ("100-continue".equalsIgnoreCase(request.request().getHeader("Expect"))) {
                request.response().writeContinue();
            }
            Path file = folderFor(request).resolve("the uploaded file");
            request.vertx()
                    .fileSystem()
                    .open(file.toString(), new OpenOptions())
                    .compose(out -> request.request().pipeTo(out))
                    .onSuccess(done -> endpoints.inBackground(request, call -> handler.accept(call, file)))
                    .onFailure(problem -> Reply.error(503, "The upload did not arrive whole: " + problem.getMessage())
                            .send(request));
        });
    }

    @FunctionalInterface
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    static Path write(Path file, Content content) {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            content.writeTo(out);
            return file;
        } catch (IOException e) {
            throw OperationFailedException.cannot("write " + file, e);
        }
    }

    /** It is written whole first, so a failure is an error and never a short file. */
    void sendCsv(Call call, String name, Content content) {
        Path file = write(folderFor(call.http()).resolve("download"), content);
        call.http()
                .response()
                .putHeader("Content-Type", "text/csv; charset=utf-8")
                .putHeader("Content-Disposition", "attachment; filename=\"" + name + "\"")
                .sendFile(file.toString());
    }
}
