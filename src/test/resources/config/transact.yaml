# config/jobs/transact.yaml
source: {connection: erp, table: dbo.transact}    # or {files: "*.csv"}
window: {column: tran_date, every: day, from: tran_cutoff}
load:
  connection: warehouse
  table: stg.transact
  mode: replace-window                # append, replace, replace-window, merge (with `key: [..]`)
before: ["call stg.prepare()"]        # and `after`; on the load's connection, or {connection, sql}
rules:
  - {name: known_currency, column: currency, in: [EUR, USD]}
  - {name: has_memo, column: memo, not-null: true, action: report}
errors: {limit: 1%}                   # also `table`, `tag`, and for an export `connection`
