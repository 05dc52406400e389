package dev.tranche.source;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** For the stores whose files lie in the project's folder {@code remote}. */
abstract class TreeFeedContract extends StoreFeedContract {
    /** Long enough ago that no run waits for a file to settle. */
    private Instant last = Instant.now().minus(Duration.ofDays(9));

    @Override
    final synchronized void deliver(String key, String content) {
        last = last.plusSeconds(60);
        try {
            Files.createDirectories(project.path("remote/" + key).getParent());
            Files.move(
                    Files.setLastModifiedTime(project.write("upload", content), FileTime.from(last)),
                    project.path("remote/" + key),
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    final List<String> keys() {
        return project.files("remote");
    }
}
