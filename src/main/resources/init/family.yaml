# yaml-language-server: $schema=../job.schema.json
# Each table is a job of its own, <job>.NAME. `tranche run <job>` runs them all as of one moment,
# and takes in new tables as they come.
#
<tables>

source:
  connection: <connection>
  tables: <pattern>
<except>

<destination>

# Other keys for some tables, by name or pattern.
overrides:
<overrides>

# Rows that do not fit go to an error table. By default one such row fails its table.
# errors: {limit: 1%}
# A table that is found empty keeps its rows here and fails, since that is often a fault upstream.
# allow-empty: true
