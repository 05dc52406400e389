# config/jobs/debt-daily.yaml
source:
  connection: legacy
  table: ou_csdb.legacy_debt_daily
  where: status <> 'VOID'             # optional
window:
  column: a_etl_load_set_fk
  lookup: {table: ct_ods.a_load_history, key: a_etl_load_set_key, date: load_start}  # only when the column is a key, not a date
  every: month                        # hour, day, week, month, year
  from: 2025-01-01                    # date expressions; either may be left out
  to: today + 1 day
  freeze-before: today - 12 months    # optional, for a source that purges: published windows starting earlier are final
columns:                              # target name: where it comes from
  a_workflow_history_key: a_etl_load_set_fk
  rate: {from: rate, type: "decimal(38,18)"}     # `round: half-up | down` allows rounding to fit
  region: {sql: "upper(country)"}
  origin: {value: CSDB}               # a constant; `{value: null}` says "empty on purpose"
export:                               # one read of the source feeds every output
  - store: data
    folder: ODS/CSDB/CSDB_DEBT_DAILY
    format: csv
    consumer: {connection: ods, table: ods.csdb_debt_daily_ods}   # or {columns: [a, b, c]}
  - {store: archive, folder: CSDB/DEBT_DAILY, format: parquet}
parallel: 8                           # windows at a time; default: the core count, at most 4
schedule: "0 0 2 * * ?"               # Quartz cron, in the job's time zone
notify: [{when: [failed, rejects], webhook: "${ALERT_URL}"}]
