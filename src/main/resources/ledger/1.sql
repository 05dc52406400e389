CREATE TABLE tranche_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job TEXT NOT NULL,
  status TEXT NOT NULL,
  started TEXT NOT NULL,
  finished TEXT,
  overridden INTEGER NOT NULL,
  exit_code INTEGER,
  error TEXT,
  parameters TEXT NOT NULL DEFAULT '{}',
  warnings TEXT NOT NULL DEFAULT '[]',
  rows_read BIGINT NOT NULL DEFAULT 0,
  rows_written BIGINT NOT NULL DEFAULT 0,
  rows_rejected BIGINT NOT NULL DEFAULT 0,
  rows_reported BIGINT NOT NULL DEFAULT 0,
  windows_written BIGINT NOT NULL DEFAULT 0,
  windows_unchanged BIGINT NOT NULL DEFAULT 0,
  windows_emptied BIGINT NOT NULL DEFAULT 0,
  windows_failed BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX tranche_runs_by_job ON tranche_runs (job, id);

CREATE TABLE tranche_windows (
  run BIGINT NOT NULL,
  detail BIGINT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  error TEXT,
  rows_read BIGINT NOT NULL,
  rows_written BIGINT NOT NULL,
  rows_rejected BIGINT NOT NULL,
  rows_reported BIGINT NOT NULL,
  PRIMARY KEY (run, detail)
);
