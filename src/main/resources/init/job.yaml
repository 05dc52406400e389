# yaml-language-server: $schema=../job.schema.json
# `tranche check <job>` shows what this job would do, and `tranche run <job>` does it.

source:
  connection: <connection>
  table: <table>
  # where: status is not null

<window>

# The table's columns, all of which are exported:
<columns>
# ignore: [a_column]                  # leaves it out
# columns: {new_name: old_name}       # renames it

export:
  - store: <store>
    folder: <folder>
    format: <format>                       # csv or parquet
    # The table that reads these files then decides their columns and order:
    # consumer: {connection: ods, table: ods.the_external_table}

# Rows that do not fit go to an error table. By default one such row fails its window.
# errors: {limit: 1%}
