package dev.tranche.quality;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConflictSetTest {
    @Test
    void findsEveryRepeatInABucketLargerThanMemoryHolds(@TempDir Path folder) {
        var files = new AtomicInteger();
        try (var set = new ConflictSet(() -> folder.resolve("" + files.incrementAndGet()))) {
            long[] keys = new Random(1)
                    .longs(450_000)
                    .map(key -> key >>> 7 | Long.MIN_VALUE)
                    .toArray();
            LongStream.of(keys).forEach(key -> set.add(key, 1, 5));
            IntStream.range(0, keys.length)
                    .filter(i -> i % 10 < 2)
                    .forEach(i -> set.add(keys[i], 1, i % 10 == 0 ? 7 : 5));

            assertThat(IntStream.range(0, keys.length).filter(i -> set.contains(keys[i], 1) != (i % 10 == 0)))
                    .isEmpty();
        }
    }
}
