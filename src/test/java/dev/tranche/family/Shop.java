package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.TestDatabase;
import dev.tranche.testing.Vendor;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A small shop's database of twenty tables and views, and a clerk who changes it one transaction at a time. */
final class Shop {
    private static final String SCHEMA = """
            CREATE TABLE clock (id int PRIMARY KEY, tick int NOT NULL);
            CREATE TABLE country (code char(2) PRIMARY KEY, name varchar(20) NOT NULL);
            CREATE TABLE city (id int PRIMARY KEY, country char(2) NOT NULL, name varchar(20));
            CREATE TABLE customer (id int PRIMARY KEY, city int NOT NULL, email varchar(30) NOT NULL UNIQUE, mood {enum}, tags {array}, born date);
            CREATE TABLE store (id int PRIMARY KEY, manager int);
            CREATE TABLE staff (id int PRIMARY KEY, store int NOT NULL, boss int, password varchar(40));
            CREATE TABLE product (sku varchar(12) PRIMARY KEY, price decimal(6,2) NOT NULL, spec json, picture {bytes});
            CREATE TABLE orders (id bigint PRIMARY KEY, customer int NOT NULL, placed {time} NOT NULL);
            CREATE TABLE order_line (order_id bigint, line smallint, sku varchar(12) NOT NULL, amount int, PRIMARY KEY (order_id, line));
            CREATE TABLE payment (id int, paid_on date, order_id bigint NOT NULL, total decimal(12,2), PRIMARY KEY (id, paid_on)) {partitions};
            CREATE TABLE audit_log (said text, at_tick int);
            CREATE TABLE "Order Notes" ("Note ID" int PRIMARY KEY, "select" text);
            CREATE TABLE visit (token uuid PRIMARY KEY, seen {instant}, opens time);
            CREATE TABLE measure (id int PRIMARY KEY, small {float}, large double precision, good boolean);
            CREATE TABLE tag (name {exact text} PRIMARY KEY, uses int);
            CREATE TABLE rate (day date, currency char(3), rate decimal(30,12), PRIMARY KEY (day, currency));
            CREATE TABLE setting (id int PRIMARY KEY);
            CREATE TABLE never_used (id int PRIMARY KEY, note varchar(10));
            CREATE VIEW order_total AS SELECT order_id, COUNT(*) AS line_count FROM order_line GROUP BY order_id;
            CREATE VIEW manager AS SELECT s.id AS store, p.id AS staff FROM store s JOIN staff p ON p.id = s.manager;
            INSERT INTO clock VALUES (1, 0);
            INSERT INTO country VALUES ('de', 'Deutschland'), ('jp', '日本');
            INSERT INTO city VALUES (1, 'de', 'Köln'), (2, 'jp', NULL);
            INSERT INTO store VALUES (1, NULL);
            INSERT INTO staff VALUES (1, 1, NULL, 'x');
            UPDATE store SET manager = 1;
            INSERT INTO product VALUES ('a', 1.50, '{"k": [1, 2]}', 'abc'), ('b', 9999.99, NULL, NULL);
            INSERT INTO customer VALUES (1, 1, 'first@example.com', 'calm', NULL, '1960-02-29');
            INSERT INTO orders VALUES (1, 1, '2024-12-31 23:59:59.999999');
            INSERT INTO order_line VALUES (1, 1, 'a', 1);
            INSERT INTO tag VALUES ('red', 1), ('Red', 2), ('red ', 3), ('😀', 4);
            INSERT INTO audit_log VALUES ('twice', 0), ('twice', 0);
            INSERT INTO payment VALUES (1, '2025-01-01', 1, 0);
            INSERT INTO setting VALUES (1)""";

    /** The first closes the cycle. */
    static final List<String> FOREIGN_KEYS = Stream.of(
                    "store manager staff id",
                    "staff store store id",
                    "staff boss staff id",
                    "city country country code",
                    "customer city city id",
                    "orders customer customer id",
                    "order_line order_id orders id",
                    "order_line sku product sku")
            .map(key -> "ALTER TABLE %1$s ADD CONSTRAINT %1$s_%2$s FOREIGN KEY (%2$s) REFERENCES %3$s (%4$s)"
                    .formatted((Object[]) key.split(" ")))
            .toList();

    final TestDatabase db;
    final List<String> tables = new ArrayList<>(List.of(
            "clock",
            "country",
            "city",
            "customer",
            "store",
            "staff",
            "product",
            "orders",
            "order_line",
            "payment",
            "audit_log",
            "Order Notes",
            "visit",
            "measure",
            "tag",
            "rate",
            "setting",
            "never_used",
            "order_total",
            "manager"));

    private final boolean postgres;
    private final Random random = new Random(16);
    private final Map<Integer, Map<String, List<String>>> byTick = new ConcurrentHashMap<>();
    private int tick;
    private int lastId = 1;

    Shop(Vendor vendor) {
        db = vendor.newDatabase();
        postgres = vendor == Vendor.POSTGRES;
        if (postgres) {
            db.execute("CREATE TYPE mood AS ENUM ('calm', 'cross')");
        }
        String schema = SCHEMA.replace("{enum}", postgres ? "mood" : "enum('calm', 'cross')")
                .replace("{array}", postgres ? "text[]" : "set('x', 'y')")
                .replace("{bytes}", postgres ? "bytea" : "blob")
                .replace("{time}", vendor.wallTime)
                .replace("{instant}", postgres ? "timestamptz" : "timestamp(6) NULL")
                .replace("{float}", postgres ? "real" : "float")
                .replace("{exact text}", postgres ? "text" : "varchar(10) COLLATE utf8mb4_nopad_bin")
                .replace(
                        "{partitions}",
                        postgres
                                ? "PARTITION BY RANGE (paid_on);\nCREATE TABLE payment_2024 PARTITION OF payment FOR VALUES FROM (MINVALUE) TO ('2025-01-01');\nCREATE TABLE payment_2025 PARTITION OF payment DEFAULT"
                                : "PARTITION BY RANGE COLUMNS (paid_on) (PARTITION p1 VALUES LESS THAN ('2025-01-01'), PARTITION p2 VALUES LESS THAN (MAXVALUE))");
        db.execute(
                postgres
                        ? "SET TIME ZONE 'UTC'"
                        : "SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES', time_zone = '+00:00'");
        db.execute(schema.split(";\n"));
        FOREIGN_KEYS.forEach(db::execute);
        trade();
    }

    /** What each table held when the clock showed this. */
    Map<String, List<String>> at(int time) {
        assertThat(byTick).containsKey(time);
        return byTick.get(time);
    }

    int tick() {
        return tick;
    }

    void change(int night) {
        switch (night) {
            case 5 -> db.execute("ALTER TABLE customer ADD vip int NOT NULL DEFAULT 7");
            case 9 ->
                db.execute(
                        postgres
                                ? "ALTER TABLE city ALTER name TYPE varchar(300)"
                                : "ALTER TABLE city MODIFY name varchar(300)",
                        "UPDATE city SET name = REPEAT('é', 250) WHERE id = 2");
            case 13 -> {
                db.execute(
                        "CREATE TABLE coupon (code varchar(8) PRIMARY KEY, cut decimal(3,2))",
                        "INSERT INTO coupon VALUES ('new', 0.25)");
                tables.add("coupon");
            }
            case 19 ->
                db.execute(
                        postgres
                                ? "ALTER TABLE product ALTER price TYPE decimal(12,4)"
                                : "ALTER TABLE product MODIFY price decimal(12,4) NOT NULL",
                        "UPDATE product SET price = 1234567.1234 WHERE sku = 'b'");
            case 23 ->
                db.execute(
                        postgres
                                ? "ALTER TABLE country ALTER name DROP NOT NULL"
                                : "ALTER TABLE country MODIFY name varchar(20)",
                        postgres ? "ALTER TABLE tag ALTER uses TYPE bigint" : "ALTER TABLE tag MODIFY uses bigint",
                        "INSERT INTO country VALUES ('xx', NULL)",
                        "UPDATE tag SET uses = 5000000000 WHERE name = 'Red'");
            default -> {}
        }
        IntStream.range(0, 3).forEach(again -> trade());
    }

    private Optional<String> any(String query) {
        List<String> ids = db.rows(query + " ORDER BY 1");
        return ids.isEmpty() ? Optional.empty() : Optional.of(ids.get(random.nextInt(ids.size())));
    }

    /** One transaction that touches most tables, so that no two ticks look alike in them. */
    void trade() {
        int id = ++lastId;
        db.execute("BEGIN", "UPDATE clock SET tick = " + ++tick);
        String email = "c" + id + "@example.com";
        // A customer leaves. Her orders go with her or to the first customer, and a new one may take her address.
        for (String gone : any("SELECT id FROM customer WHERE id > 1").filter(any -> random.nextInt(4) > 0).stream()
                .toList()) {
            boolean hadOrders = db.count("orders WHERE customer = " + gone) > 0;
            email = hadOrders
                    ? email
                    : db.rows("SELECT email FROM customer WHERE id = " + gone).get(0);
            if (random.nextInt(5) == 0) {
                db.execute("UPDATE orders SET customer = 1 WHERE customer = " + gone);
            }
            db.execute(
                    "DELETE FROM order_line WHERE order_id IN (SELECT id FROM orders WHERE customer = " + gone + ")",
                    "DELETE FROM orders WHERE customer = " + gone,
                    "DELETE FROM customer WHERE id = " + gone);
        }
        db.execute("INSERT INTO customer (id, city, email, mood, tags, born) VALUES (%d, %d, '%s', 'cross', %s, NULL)"
                .formatted(id, 1 + id % 2, email, postgres ? "'{x,\"y z\",NULL}'" : "'x,y'"));
        db.execute(
                "INSERT INTO orders VALUES (%d, %s, '2025-01-%02d 12:00:00.25')"
                        .formatted(id, any("SELECT id FROM customer").orElseThrow(), 1 + id % 28),
                "INSERT INTO order_line VALUES (%1$d, 1, 'a', %1$d), (%1$d, 2, 'b', NULL)".formatted(id),
                "UPDATE order_line SET amount = " + tick + " WHERE order_id = "
                        + any("SELECT id FROM orders").orElseThrow(),
                "INSERT INTO payment VALUES (%d, '%d-06-01', 1, %d.05)".formatted(id, 2024 + id % 2, id),
                "UPDATE payment SET paid_on = '2024-01-01' WHERE id = "
                        + any("SELECT id FROM payment").orElseThrow(),
                "DELETE FROM payment WHERE id < " + (id - 20),
                "INSERT INTO audit_log VALUES ('a \"b\", c', " + tick + ")",
                "DELETE FROM audit_log WHERE at_tick BETWEEN 1 AND " + (tick - 20),
                "INSERT INTO \"Order Notes\" VALUES (" + id + ", '')",
                "DELETE FROM \"Order Notes\" WHERE \"Note ID\" < " + (id - 60),
                "INSERT INTO visit VALUES ('123e4567-e89b-12d3-a456-%012d', '2025-03-30 01:30:00.000001', '08:%02d:00')"
                        .formatted(id, id % 60),
                "DELETE FROM visit WHERE opens = '08:%02d:00'".formatted((id + 30) % 60),
                "INSERT INTO measure VALUES (%d, 0.5, %d.1e100, %b)".formatted(id, id, id % 2 == 0),
                "DELETE FROM measure WHERE id < " + (id - 20),
                "DELETE FROM rate WHERE currency = 'c%02d'".formatted(id % 20),
                "INSERT INTO rate VALUES ('%s', 'c%02d', %d.000000000001)"
                        .formatted(LocalDate.of(2025, 1, 1).plusDays(id), id % 20, id));
        // A new store and its manager, who becomes the boss of someone who came earlier.
        db.execute(
                "INSERT INTO store VALUES (" + id + ", NULL)",
                "INSERT INTO staff VALUES (" + id + ", " + id + ", 1, NULL)",
                "UPDATE store SET manager = " + id + " WHERE id = " + id);
        any("SELECT id FROM staff WHERE id > 1 AND id < " + id)
                .ifPresent(other -> db.execute("UPDATE staff SET boss = " + id + " WHERE id = " + other));
        any("SELECT id FROM store WHERE id > 1 AND id < " + (id - 8))
                .ifPresent(closed -> db.execute(
                        "UPDATE store SET manager = NULL WHERE id = " + closed,
                        "UPDATE staff SET boss = 1 WHERE boss = " + closed,
                        "DELETE FROM staff WHERE id = " + closed,
                        "DELETE FROM store WHERE id = " + closed));
        byTick.put(
                tick,
                tables.stream().collect(Collectors.toMap(table -> table, table -> contents(db, '"' + table + '"'))));
        db.execute("COMMIT");
    }

    /** Sorted, and spelt alike whatever the database. */
    static List<String> contents(TestDatabase from, String table) {
        try (Statement statement = from.connection().createStatement();
                ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
            var rows = new ArrayList<String>();
            while (result.next()) {
                var row = new StringJoiner("|");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(spelt(result, i));
                }
                rows.add(row.toString());
            }
            return rows.stream().sorted().toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String spelt(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        if (value instanceof Boolean flag) {
            return flag ? "1" : "0";
        }
        if (value instanceof Number number) {
            return new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
        }
        if (value instanceof byte[] || value instanceof java.sql.Blob) {
            return HexFormat.of().formatHex(row.getBytes(column));
        }
        if (value instanceof OffsetDateTime instant) {
            return instant.withOffsetSameInstant(ZoneOffset.UTC)
                    .toLocalDateTime()
                    .toString()
                    .replace('T', ' ');
        }
        return value == null
                ? "NULL"
                : row.getString(column).replaceFirst("(:\\d\\d)(\\.0+|(\\.\\d*?)0*)?(\\+00)?$", "$1$3");
    }
}
