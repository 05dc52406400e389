CREATE SCHEMA legacy;
CREATE TABLE legacy.debt_daily (
  debt_key BIGINT PRIMARY KEY, updated_at TIMESTAMP(0), load_date DATE, isin VARCHAR(12),
  amount DECIMAL(18,4), load_set_fk BIGINT, currency CHAR(3), note VARCHAR(60));
INSERT INTO legacy.debt_daily
SELECT x, DATEADD(MINUTE, x * 37, TIMESTAMP '2024-06-01 08:00:00'), DATEADD(DAY, (x - 1) / 100, DATE '2025-01-01'),
       'XS' || LPAD(MOD(x * 7919, 1000000007), 10, '0'), MOD(x * 104729, 99999989) / 100.0, 1000 + (x - 1) / 100,
       CASE MOD(x, 3) WHEN 0 THEN 'USD' ELSE 'EUR' END, CASE MOD(x, 10) WHEN 0 THEN 'matures "early", see terms' END
FROM SYSTEM_RANGE(1, 9000);
CREATE INDEX ON legacy.debt_daily (load_date);

-- Stands for the consumer's external table. Tranche reads only its definition.
CREATE SCHEMA ods;
CREATE TABLE ods.debt_daily (
  debt_key BIGINT, workflow_history_key BIGINT NOT NULL, updated_at TIMESTAMP(0), load_date DATE,
  isin VARCHAR(12), amount DECIMAL(18,4), currency CHAR(3), note VARCHAR(60));

CREATE SCHEMA erp;
CREATE TABLE erp.transact (tran_id BIGINT PRIMARY KEY, tran_date TIMESTAMP(0) NOT NULL, amount DECIMAL(15,2), memo VARCHAR(40));
INSERT INTO erp.transact
SELECT x, DATEADD(MINUTE, -30 * x, LOCALTIMESTAMP(0)), MOD(x * 7919, 100000) / 100.0, 'Payment ' || x FROM SYSTEM_RANGE(1, 17520);
CREATE INDEX ON erp.transact (tran_date);

CREATE SCHEMA stg;
CREATE TABLE stg.transact (tran_id BIGINT PRIMARY KEY, tran_date TIMESTAMP(0) NOT NULL, amount DECIMAL(15,2), memo VARCHAR(40));
CREATE TABLE stg.prices (isin CHAR(12), price_date DATE, price DECIMAL(9,2) NOT NULL, currency CHAR(3), PRIMARY KEY (isin, price_date));
