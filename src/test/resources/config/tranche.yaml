time-zone: Europe/Berlin              # default UTC; a job may set its own
connections:
  erp: {url: "jdbc:postgresql://db/erp", user: etl, password: "${ERP_PASSWORD}"}
                                      # also max-connections (8), query-timeout, properties
stores:
  lake: {url: ./lake}                 # a folder
  data:
    url: s3://bucket/prefix
    endpoint: http://127.0.0.1:8333   # leave out for AWS
    region: us-east-1
    access-key: ${S3_KEY}             # or `credentials: aws-default` for the SDK's chain
    secret-key: ${S3_SECRET}
parameters:
  tran_cutoff: today - 45 days
  last_close: {connection: erp, sql: "select max(closed_on) from periods"}
  go_live: stored                     # kept by an operator in the parameter table
parameter-table: {connection: warehouse, table: REMOTE_PARAM_DATES}   # default: in the ledger
ledger: {connection: ops}             # optional, PostgreSQL: for throw-away containers and clusters
server: {host: 127.0.0.1, port: 8080, token: "${TRANCHE_TOKEN}"}
