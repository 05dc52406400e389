package dev.tranche.source;

import dev.tranche.config.ReadyMarker;
import dev.tranche.config.Source;
import dev.tranche.ledger.StoreFiles;
import dev.tranche.store.Inbox;
import dev.tranche.store.StoredFile;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Moves loaded files, and their markers, to {@code source.move-to}. What a crash leaves undone, the next look does. */
public final class Archiving {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSSSSS-", Locale.ROOT).withZone(ZoneOffset.UTC);

    private Archiving() {}

    public static void move(List<StoredFile> loaded, Inbox inbox, Source.FilePattern source, StoreFiles ledger) {
        String folder = Objects.requireNonNull(source.pickup()).moveTo();
        ReadyMarker ready = source.ready();
        if (folder == null) {
            return;
        }
        for (StoredFile file : loaded) {
            // The marker goes first, or one that is left behind would announce the next file of this name too early.
            if (ready != null && !ready.isShared() && inbox.stillHas(file)) {
                inbox.find(ready.of(file.key())).ifPresent(marker -> move(marker, folder, inbox, source));
            }
            if (move(file, folder, inbox, source)) {
                ledger.forget(file.key());
            }
        }
    }

    /** Where a name is used twice, the newer file gets the time before it. */
    private static boolean move(StoredFile file, String folder, Inbox inbox, Source.FilePattern source) {
        String key = folder + file.key().substring(source.glob().base().length());
        int name = key.lastIndexOf('/') + 1;
        return inbox.move(
                file,
                inbox.find(key).isEmpty()
                        ? key
                        : key.substring(0, name) + STAMP.format(Instant.now()) + key.substring(name));
    }
}
