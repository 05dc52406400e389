-- The two benchmark tables, for PostgreSQL. Values are hashes of the row number, so every build is alike.
-- Set tranche.narrow_rows and tranche.wide_rows first. Rows lie in date order, as in a table that is appended to.

CREATE OR REPLACE FUNCTION draw(row_number bigint, salt int, below bigint) RETURNS bigint
  LANGUAGE sql IMMUTABLE RETURN abs(hashint8extended(row_number, salt) % below);

DROP TABLE IF EXISTS transact, legacy_debt_daily;

-- Narrow: 12 columns, 45 days from 2026-01-01.
CREATE TABLE transact AS
SELECT n AS tran_id,
       timestamp '2026-01-01' + make_interval(secs => (n - 1) * 45 * 86400 / total) AS tran_date,
       date '2026-01-01' + ((n - 1) * 45 / total + draw(n, 1, 3))::int AS value_date,
       draw(n, 2, 2000000)::int AS account_id,
       draw(n, 3, 400)::smallint AS branch,
       (draw(n, 4, 200000000) / 100.0 - 500000)::numeric(15,2) AS amount,
       (CASE draw(n, 5, 4) WHEN 0 THEN draw(n, 6, 5000000) / 1e6 END)::numeric(12,6) AS fx_rate,
       substr('EURUSDGBPCHFJPYPLN', 1 + 3 * draw(n, 7, 6)::int, 3)::char(3) AS currency,
       (ARRAY['BOOKED', 'PENDING', 'CANCELLED', 'SETTLED'])[1 + draw(n, 8, 4)]::varchar(12) AS status,
       draw(n, 9, 50) = 0 AS reversed,
       left(md5(n::text), 20)::varchar(32) AS reference,
       (CASE draw(n, 10, 20)
          WHEN 0 THEN NULL
          WHEN 1 THEN concat('Invoice ', draw(n, 11, 1000000), ', "final" notice')
          WHEN 2 THEN concat('Überweisung für Zürich ', draw(n, 11, 1000000))
          ELSE concat('Card payment ', draw(n, 11, 1000000), ' terminal ', left(md5((-n)::text), 4 + draw(n, 12, 24)::int))
        END)::varchar(120) AS memo
FROM (SELECT current_setting('tranche.narrow_rows')::bigint AS total) size, generate_series(1, total) n;
ALTER TABLE transact ADD PRIMARY KEY (tran_id);
CREATE INDEX ON transact (tran_date);

-- Wide: 129 columns, 6 months from 2025-01-01. The load key is column 72; the last 50 are mostly NULL.
DO $$
DECLARE
  total bigint := current_setting('tranche.wide_rows');
  day text := format('(n - 1) * 181 / %s', total);
  columns text;
BEGIN
  SELECT string_agg(replace(CASE
      WHEN c = 1 THEN 'n::numeric(18,0) AS a_key'
      WHEN c = 2 THEN $c$timestamp '2025-01-01' + make_interval(secs => draw(n, #, 15000000)) AS newupdated$c$
      WHEN c = 3 THEN $c$date '2025-01-01' + ($c$ || day || ')::int AS idloaddate_dim'
      WHEN c = 72 THEN '(1000 + ' || day || ')::numeric(18,0) AS a_etl_load_set_fk'
      WHEN c >= 80 THEN $c$(CASE draw(n, #, 50) WHEN 0 THEN 'P' || draw(n, -#, 1000) END)::varchar(40) AS placeholder#$c$
      ELSE (ARRAY[
        '(draw(n, #, 100000000000) / 1e4)::numeric(18,4) AS amount#',
        $c$('CODE_' || draw(n, #, 40))::varchar(20) AS code#$c$,
        'draw(n, #, 1000000)::numeric(10,0) AS id#',
        $c$CASE WHEN draw(n, #, 5) > 0 THEN date '2000-01-01' + draw(n, -#, 12000)::int END AS date#$c$,
        $c$(CASE WHEN draw(n, #, 3) > 0 THEN 'XS' || to_char(draw(n, -#, 10000000000), 'FM0000000000') END)::varchar(60) AS text#$c$
      ])[1 + c % 5] END, '#', c::text), ', ' ORDER BY c)
  INTO columns FROM generate_series(1, 129) c;
  EXECUTE format('CREATE TABLE legacy_debt_daily AS SELECT %s FROM generate_series(1, %s::bigint) n', columns, total);
END $$;
CREATE INDEX ON legacy_debt_daily (idloaddate_dim);
