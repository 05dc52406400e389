-- The two benchmark tables, for MariaDB: the columns, types and distributions of tables.sql, from another hash.
-- Set @narrow_rows and @wide_rows first. Rows lie in date order, as in a table that is appended to.
-- In the templates, `draw(SALT, BELOW)` is a hash of the row number.

SET NAMES utf8mb4, group_concat_max_len = 1000000;
DROP TABLE IF EXISTS transact, legacy_debt_daily;
SET @draw = 'draw\\((-?\\d+), (\\d+)\\)', @hash = '(CAST(CONV(LEFT(MD5(CONCAT(seq, '':\\1'')), 15), 16, 10) AS SIGNED) % \\2)';

-- Narrow: 12 columns, 45 days from 2026-01-01.
CREATE TABLE transact (
  tran_id bigint PRIMARY KEY, tran_date datetime(6), value_date date, account_id int, branch smallint,
  amount decimal(15,2), fx_rate decimal(12,6), currency char(3), status varchar(12), reversed boolean,
  reference varchar(32), memo varchar(120), KEY (tran_date)) CHARACTER SET utf8mb4;
SET @fill = REGEXP_REPLACE(CONCAT("INSERT INTO transact SELECT seq,
  TIMESTAMP '2026-01-01 00:00:00' + INTERVAL (seq - 1) * 45 * 86400 DIV @narrow_rows SECOND,
  DATE '2026-01-01' + INTERVAL (seq - 1) * 45 DIV @narrow_rows + draw(1, 3) DAY,
  draw(2, 2000000), draw(3, 400), draw(4, 200000000) * 0.01 - 500000,
  CASE draw(5, 4) WHEN 0 THEN draw(6, 5000000) * 0.000001 END,
  SUBSTR('EURUSDGBPCHFJPYPLN', 1 + 3 * draw(7, 6), 3),
  ELT(1 + draw(8, 4), 'BOOKED', 'PENDING', 'CANCELLED', 'SETTLED'),
  draw(9, 50) = 0, LEFT(MD5(seq), 20),
  CASE draw(10, 20)
    WHEN 0 THEN NULL
    WHEN 1 THEN CONCAT('Invoice ', draw(11, 1000000), ', \"final\" notice')
    WHEN 2 THEN CONCAT('Überweisung für Zürich ', draw(11, 1000000))
    ELSE CONCAT('Card payment ', draw(11, 1000000), ' terminal ', LEFT(MD5(CONCAT('-', seq)), 4 + draw(12, 24)))
  END FROM seq_1_to_", @narrow_rows), @draw, @hash);
EXECUTE IMMEDIATE @fill;

-- Wide: 129 columns, 6 months from 2025-01-01. The load key is column 72; the last 50 are mostly NULL.
SELECT GROUP_CONCAT(REPLACE(SUBSTRING_INDEX(template, ' := ', 1), '#', c) ORDER BY c),
       GROUP_CONCAT(REPLACE(SUBSTRING_INDEX(template, ' := ', -1), '#', c) ORDER BY c)
INTO @columns, @values
FROM (SELECT seq AS c, CASE
    WHEN seq = 1 THEN "a_key decimal(18,0) := seq"
    WHEN seq = 2 THEN "newupdated datetime(6) := TIMESTAMP '2025-01-01 00:00:00' + INTERVAL draw(#, 15000000) SECOND"
    WHEN seq = 3 THEN "idloaddate_dim date := DATE '2025-01-01' + INTERVAL (seq - 1) * 181 DIV @wide_rows DAY"
    WHEN seq = 72 THEN "a_etl_load_set_fk decimal(18,0) := 1000 + (seq - 1) * 181 DIV @wide_rows"
    WHEN seq >= 80 THEN "placeholder# varchar(40) := CASE draw(#, 50) WHEN 0 THEN CONCAT('P', draw(-#, 1000)) END"
    ELSE ELT(1 + seq % 5,
      "amount# decimal(18,4) := draw(#, 100000000000) * 0.0001",
      "code# varchar(20) := CONCAT('CODE_', draw(#, 40))",
      "id# decimal(10,0) := draw(#, 1000000)",
      "date# date := CASE WHEN draw(#, 5) > 0 THEN DATE '2000-01-01' + INTERVAL draw(-#, 12000) DAY END",
      "text# varchar(60) := CASE WHEN draw(#, 3) > 0 THEN CONCAT('XS', LPAD(draw(-#, 10000000000), 10, '0')) END")
    END AS template FROM seq_1_to_129) templates;
SET SESSION innodb_strict_mode = OFF; -- It judges a row by the longest values that its columns allow.
EXECUTE IMMEDIATE CONCAT('CREATE TABLE legacy_debt_daily (', @columns, ', KEY (idloaddate_dim)) CHARACTER SET utf8mb4');
EXECUTE IMMEDIATE CONCAT(
  'INSERT INTO legacy_debt_daily SELECT ', REGEXP_REPLACE(@values, @draw, @hash), ' FROM seq_1_to_', @wide_rows);
ANALYZE TABLE transact, legacy_debt_daily;
