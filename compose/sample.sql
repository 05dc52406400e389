-- Made-up orders of the last 400 days. About one in 500 has a currency that the warehouse does not know.
CREATE SCHEMA sales;
CREATE TABLE sales.orders (
    order_id   bigint PRIMARY KEY,
    customer   text NOT NULL,
    amount     numeric(12, 2) NOT NULL,
    currency   text NOT NULL,
    ordered_on date NOT NULL,
    note       text
);
INSERT INTO sales.orders
SELECT row_number() OVER (ORDER BY day, n),
       'customer-' || (n * 37 + age) % 900,
       5 + (n * 7919 + age * 31) % 40000 / 100.0,
       CASE WHEN (n + age * 131) % 500 = 0 THEN 'EUT' WHEN n % 3 = 0 THEN 'USD' ELSE 'EUR' END,
       day,
       CASE WHEN n % 10 = 0 THEN 'gift, "wrapped"' END
FROM generate_series(0, 399) AS age,
     LATERAL (SELECT current_date - age AS day) AS days,
     generate_series(1, CASE WHEN extract(isodow FROM day) > 5 THEN 40 ELSE 120 END + age * 53 % 90) AS n;
CREATE INDEX ON sales.orders (ordered_on);

CREATE SCHEMA warehouse;

-- Stands for an external table, which reads the CSV files by position.
CREATE TABLE warehouse.orders_external (
    ordered_on date,
    order_key  bigint,
    customer   text,
    amount     numeric(12, 2),
    currency   text
);

CREATE TABLE warehouse.orders (LIKE sales.orders INCLUDING ALL);
