package dev.tranche.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A quick, seeded stand-in for the fuzzer: each target's samples, with a few bytes changed, repeated or cut. */
class FuzzTest {
    static IntStream targets() {
        return IntStream.range(0, Fuzz.TARGETS.size());
    }

    @ParameterizedTest
    @MethodSource("targets")
    void takesOrRefusesDamagedSamples(int index) {
        Fuzz.Target target = Fuzz.TARGETS.get(index);
        var random = new Random(index);
        for (int tries = 0; tries < 1500; tries++) {
            byte[] input = target.samples().get(tries % target.samples().size());
            for (int changes = random.nextInt(4); changes > 0 && input.length > 0; changes--) {
                input = change(input, random);
            }
            byte[] damaged = input;
            assertThatCode(() -> target.parser().accept(damaged))
                    .as(HexFormat.of().formatHex(damaged))
                    .doesNotThrowAnyException();
        }
    }

    private static byte[] change(byte[] input, Random random) {
        int cut = random.nextInt(input.length);
        int resume = Math.max(0, Math.min(input.length, cut + random.nextInt(-4, 5)));
        byte added = random.nextBoolean() ? input[random.nextInt(input.length)] : (byte) random.nextInt(256);
        return ByteBuffer.allocate(cut + 1 + input.length - resume)
                .put(input, 0, cut)
                .put(added)
                .put(input, resume, input.length - resume)
                .array();
    }
}
