ALTER TABLE tranche_runs ADD COLUMN command_exit INTEGER;

ALTER TABLE tranche_runs ADD COLUMN command_output TEXT;

CREATE TABLE tranche_family_tables (
  job TEXT PRIMARY KEY,
  family TEXT NOT NULL,
  name TEXT NOT NULL,
  table_schema TEXT,
  table_name TEXT NOT NULL,
  present INTEGER NOT NULL
);

CREATE TABLE tranche_store_files (
  job TEXT NOT NULL,
  path TEXT NOT NULL,
  scope TEXT NOT NULL,
  version TEXT NOT NULL,
  run BIGINT NOT NULL,
  refused INTEGER NOT NULL,
  units TEXT NOT NULL,
  PRIMARY KEY (job, path)
);

ALTER TABLE tranche_runs ADD COLUMN windows_left BIGINT NOT NULL DEFAULT 0;

ALTER TABLE tranche_runs ADD COLUMN request TEXT;

ALTER TABLE tranche_runs ADD COLUMN window_range TEXT;

ALTER TABLE tranche_runs ADD COLUMN warnings_dismissed INTEGER NOT NULL DEFAULT 0;

ALTER TABLE tranche_runs ADD COLUMN failure_dismissed INTEGER NOT NULL DEFAULT 0;
