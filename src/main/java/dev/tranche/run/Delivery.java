package dev.tranche.run;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file that a run is to read.
 *
 * @param path where its bytes lie on this machine
 * @param name its path below the fixed folders of the job's pattern, which receipts and rejects know it by
 * @param place a longer path that it was found at, whose {@code name=value} folders give columns
 * @param storeVersion what its store says of its size and time; null for a file that was not fetched
 * @param rejoins whether it is read although it was loaded before, since it is a part of what a new file replaces
 */
public record Delivery(
        Path path, String name, String place, @Nullable String storeVersion, boolean rejoins) {
    public static Delivery local(Path path, String name, String place) {
        return new Delivery(path, name, place, null, false);
    }

    public Delivery rejoining() {
        return new Delivery(path, name, place, storeVersion, true);
    }
}
