package dev.tranche.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.CsvInput;
import dev.tranche.config.DateExpression;
import dev.tranche.config.Moment;
import dev.tranche.config.Resources;
import dev.tranche.config.UserSql;
import dev.tranche.database.postgres.CopyDecoderFuzz;
import dev.tranche.format.FileRows;
import dev.tranche.format.InputFiles;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.ManifestFuzz;
import dev.tranche.quality.ConversionFuzz;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The parsers that Tranche has written itself, as targets for Jazzer ({@code .ci/fuzz}) and for {@code FuzzTest}. An
 * input's first byte chooses the target. Each may refuse its input in its own documented way, and in no other.
 */
public final class Fuzz {
    private static final Set<String> PARAMETERS = Set.of("p", "cutoff");

    record Target(Consumer<byte[]> parser, List<byte[]> samples) {
        Target(Consumer<byte[]> parser, String... samples) {
            this(
                    parser,
                    Stream.of(samples).map(sample -> sample.getBytes(UTF_8)).toList());
        }
    }

    static final List<Target> TARGETS = List.of(
            new Target(CopyDecoderFuzz::decode, CopyDecoderFuzz.samples()),
            new Target(
                    Fuzz::dateExpression,
                    "start-of-month - 1 month + 14 days",
                    "2025-01-31T13:00:00.5+02:00 - 3 hours",
                    "cutoff+9999 years"),
            new Target(
                    Fuzz::userSql,
                    "a >= :p::date and b = E'\\'' /* :p */ or $x$;$x$ ? \"q\" -- end",
                    "x[1:p] = 'it''s';"),
            new Target(
                    ConversionFuzz::convert,
                    "-1234.500",
                    "1e-7",
                    "2024-02-29 23:59:59.1234567+05:45 BC",
                    "\\x00ff",
                    "NaN"),
            new Target(
                    Fuzz::csvFile,
                    "Title\n\nk;n;d\n1;\"1.234,5\";31.01.2025\n;;\n2;(3);Jan 5, 2025 1:05 PM\n",
                    "sep=|\r\nk|n\r\n\"a\"\"\r\n\"|1\r\n"),
            new Target(ManifestFuzz::parse, Resources.text("formats/1/manifest.json")));

    private Fuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length > 0) {
            TARGETS.get(Math.floorMod(input[0], TARGETS.size()))
                    .parser()
                    .accept(Arrays.copyOfRange(input, 1, input.length));
        }
    }

    /** Writes the samples into a folder, for Jazzer to start from. */
    public static void main(String[] arguments) throws IOException {
        for (int target = 0; target < TARGETS.size(); target++) {
            for (byte[] sample : TARGETS.get(target).samples()) {
                Files.write(
                        Path.of(arguments[0], target + "-" + Arrays.hashCode(sample)),
                        ByteBuffer.allocate(sample.length + 1)
                                .put((byte) target)
                                .put(sample)
                                .array());
            }
        }
    }

    private static void dateExpression(byte[] input) {
        ZonedDateTime now = ZonedDateTime.parse("2025-03-30T05:00+02:00[Europe/Berlin]");
        try {
            DateExpression.parse(new String(input, UTF_8), PARAMETERS).evaluate(new DateExpression.Scope() {
                @Override
                public ZonedDateTime now() {
                    return now;
                }

                @Override
                public Optional<Moment> lastSuccess() {
                    return Optional.empty();
                }

                @Override
                public Optional<Moment> parameter(String name) {
                    return Optional.of(new Moment(now, false));
                }
            });
        } catch (IllegalArgumentException | ConfigException refused) {
            assertThat(refused).hasMessageContaining("`");
        }
    }

    private static void userSql(byte[] input) {
        String text = new String(input, UTF_8);
        UserSql sql;
        try {
            sql = UserSql.parse(text, PARAMETERS);
        } catch (IllegalArgumentException refused) {
            return;
        }
        assertThat(text.strip()).startsWith(sql.toString());
        assertThat(sql.withQuestionMarksDoubled().parameters()).isEqualTo(sql.parameters());
    }

    private static void csvFile(byte[] input) {
        try {
            Path file = Files.write(Files.createTempFile("tranche-fuzz", ".csv"), input);
            try (FileRows rows = InputFiles.open(file, CsvInput.DEFAULT, List.of("k", "n", "d"))) {
                for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                    for (int i = 0; i < rows.columns().size(); i++) {
                        ColumnType type = i % 2 == 1 ? ColumnType.ANY_DECIMAL : ColumnType.timestamp(6, false);
                        assertThat(rows.respelling(rows.columns().get(i).name(), type)
                                        .apply(batch.column(i), (row, reason) -> {})
                                        .size())
                                .isEqualTo(batch.size());
                    }
                }
            } catch (DataRefusedException refused) {
                assertThat(refused).hasMessageContaining(file.getFileName().toString());
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
