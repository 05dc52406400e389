# The project that `tranche demo` builds: an embedded H2 database and a folder as the store.
time-zone: Europe/Berlin

connections:
  legacy: {url: "jdbc:h2:./data/demo"}
  ods: {url: "jdbc:h2:./data/demo"}
  warehouse: {url: "jdbc:h2:./data/demo"}

stores:
  lake: {url: ./lake}
  # data:
  #   url: s3://bucket/prefix
  #   region: eu-central-1
  #   access-key: ${S3_KEY}
  #   secret-key: ${S3_SECRET}

parameters:
  history_start: 2025-01-01
  tran_cutoff: today - 45 days
parameter-table: {connection: warehouse, table: REMOTE_PARAM_DATES}
