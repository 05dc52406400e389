package dev.tranche.testing;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;

/** Seeded rows of every type, heavy on the values where drivers and formats go wrong. */
public final class RandomTable {
    private record Generator(String name, String type, Function<Random, Object> value) {}

    /** Times that are skipped or repeated in some zone, and the ends of calendars. */
    private static final List<String> HARD_TIMES = List.of(
            "0001-01-01T00:00",
            "1582-10-10T12:00",
            "1969-12-31T23:59:59.999999",
            "1986-01-01T00:10",
            "2017-10-15T00:30",
            "2018-02-17T23:30",
            "2024-09-29T02:30",
            "2024-04-07T02:30",
            "9999-12-31T23:59:59.999999");

    private static final List<Generator> COLUMNS = List.of(
            new Generator("k_date", "date", random -> LocalDate.of(2023, 12, 1).plusDays(random.nextInt(500))),
            new Generator("yes", "boolean", Random::nextBoolean),
            new Generator(
                    "i16",
                    "smallint",
                    random -> pick(random, Short.MIN_VALUE, Short.MAX_VALUE, (short) random.nextInt())),
            new Generator(
                    "i32", "integer", random -> pick(random, Integer.MIN_VALUE, Integer.MAX_VALUE, random.nextInt())),
            new Generator(
                    "i64",
                    "bigint",
                    random -> pick(random, Long.MIN_VALUE, Long.MAX_VALUE, random.nextLong() >> random.nextInt(64))),
            decimal(3, 0),
            decimal(9, 9),
            decimal(15, 2),
            decimal(18, 5),
            decimal(19, 0),
            decimal(30, 14),
            decimal(38, 3),
            new Generator(
                    "f32",
                    "real",
                    random -> pick(
                            random, Float.MIN_VALUE, Float.NEGATIVE_INFINITY, Float.intBitsToFloat(random.nextInt()))),
            new Generator(
                    "f64",
                    "double precision",
                    random -> pick(random, Double.NaN, Double.MIN_VALUE, Double.longBitsToDouble(random.nextLong()))),
            new Generator("dt", "date", random -> time(random).toLocalDate()),
            new Generator("ts", "timestamp(6)", RandomTable::time),
            new Generator(
                    "tz", "timestamp with time zone", random -> time(random).atOffset(ZoneOffset.UTC)),
            new Generator("txt", "varchar", RandomTable::text),
            new Generator("id", "uuid", random -> new UUID(random.nextLong(), random.nextLong())),
            new Generator("bin", "bytea", random -> {
                byte[] bytes = new byte[random.nextInt(12)];
                random.nextBytes(bytes);
                return bytes;
            }));

    private final List<List<Object>> rows = new ArrayList<>();

    public RandomTable(long seed, int count) {
        var random = new Random(seed);
        while (rows.size() < count) {
            rows.add(COLUMNS.stream()
                    .map(column ->
                            random.nextInt(10) == 0 ? null : column.value().apply(random))
                    .toList());
        }
    }

    private static Object pick(Random random, Object edge, Object otherEdge, Object usual) {
        return random.nextInt(10) > 0 ? usual : random.nextBoolean() ? edge : otherEdge;
    }

    private static Generator decimal(int precision, int scale) {
        return new Generator("n" + precision, "numeric(" + precision + "," + scale + ")", random -> {
            BigInteger limit = BigInteger.TEN.pow(1 + random.nextInt(precision));
            BigInteger digits = (BigInteger) pick(
                    random,
                    BigInteger.TEN.pow(precision).subtract(BigInteger.ONE),
                    limit.divide(BigInteger.TEN),
                    new BigInteger(140, random).mod(limit));
            return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale);
        });
    }

    private static LocalDateTime time(Random random) {
        return random.nextInt(3) == 0
                ? LocalDateTime.parse(HARD_TIMES.get(random.nextInt(HARD_TIMES.size())))
                : LocalDateTime.of(1900, 1, 1, 0, 0).plus(random.nextLong(6_000_000_000_000_000L), ChronoUnit.MICROS);
    }

    private static String text(Random random) {
        List<String> pieces = List.of(
                "a", " ", ",", ";", "\"", "\n", "\r\n", "\t", "\\", "\\.", "\\N", "NULL", "ü", "€", "😀", "=1", "'");
        return random.ints(random.nextInt(6), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
    }

    public void createEmptyIn(TestDatabase database, String name) {
        database.execute(COLUMNS.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", ", "CREATE TABLE " + name + " (", ")")));
        if (database.url().contains("duckdb")) {
            // Files hold a UUID as text.
            database.execute("ALTER TABLE " + name + " ALTER id TYPE varchar");
        }
    }

    /** Values go in as text that the database casts, so that no driver's handling of zones is relied on. */
    public void createIn(TestDatabase database, String name) throws SQLException {
        createEmptyIn(database, name);
        String casts = COLUMNS.stream()
                .map(column -> "CAST(? AS " + column.type() + ")")
                .collect(joining(", "));
        try (PreparedStatement insert =
                database.connection().prepareStatement("INSERT INTO " + name + " VALUES (" + casts + ")")) {
            for (List<Object> row : rows) {
                for (int i = 0; i < row.size(); i++) {
                    insert.setObject(
                            i + 1, row.get(i) == null || row.get(i) instanceof byte[] ? row.get(i) : spell(row.get(i)));
                }
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    private static String spell(Object value) {
        if (value instanceof OffsetDateTime time) {
            return spell(time.toLocalDateTime()) + "+00:00";
        }
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
        }
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }
}
