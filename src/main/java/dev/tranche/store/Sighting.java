package dev.tranche.store;

import java.time.Instant;

/**
 * A file that waits to be loaded.
 *
 * @param since when it was first seen as it is now
 * @param isAnnounced whether its marker says that it is complete
 */
public record Sighting(StoredFile file, Instant since, boolean isAnnounced) {}
