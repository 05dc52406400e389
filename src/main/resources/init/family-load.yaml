load:
  connection: <connection>
  table: <table>
  mode: merge                         # by primary key; equal rows are left untouched
  create: true                        # makes each table; later adds columns and widens types
  delete-missing: true                # deletes what the source lacks. A table with no key is replaced whole