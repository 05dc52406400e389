# One file a month, in the column order of the table that reads them.
source:
  connection: legacy
  table: legacy.debt_daily
window:
  column: load_date
  every: month
  from: history_start
columns:
  workflow_history_key: load_set_fk
export:
  - store: lake
    folder: ODS/DEBT_DAILY
    format: csv
    consumer: {connection: ods, table: ods.debt_daily}
  - {store: lake, folder: ARCHIVE/DEBT_DAILY, format: parquet}
  - {store: lake, folder: ICEBERG/DEBT_DAILY, format: iceberg}
