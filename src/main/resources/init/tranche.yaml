# yaml-language-server: $schema=tranche.schema.json

# Windows and date expressions follow this zone's calendar.
time-zone: UTC

# Databases. ${VAR} reads the environment, which keeps secrets out of this file.
connections:
  # erp:
  #   url: "jdbc:postgresql://localhost:5432/erp"
  #   user: etl
  #   password: "${ERP_PASSWORD}"

# Where exports go: a folder, or S3-compatible storage.
stores:
  lake: {url: ./lake}
  # data:
  #   url: s3://bucket/prefix
  #   region: eu-central-1
  #   access-key: "${S3_KEY}"
  #   secret-key: "${S3_SECRET}"

# Named dates for a job's `from` and `to`. They reach the source as values.
# parameters:
#   cutoff: today - 45 days
