# The last 45 days of a remote table, kept up to date in a staging table.
source: {connection: legacy, table: erp.transact}
window: {column: tran_date, every: day, from: tran_cutoff}
load:
  connection: warehouse
  table: stg.transact
  mode: replace-window
