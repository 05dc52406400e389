CREATE TABLE tranche_runs (
  id {serial key},
  job TEXT NOT NULL,
  status TEXT NOT NULL,
  started TEXT NOT NULL,
  finished TEXT,
  triggered_by TEXT NOT NULL,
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

CREATE TABLE tranche_window_states (
  job TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  rows_written BIGINT NOT NULL,
  rows_rejected BIGINT NOT NULL,
  run BIGINT NOT NULL,
  PRIMARY KEY (job, name)
);

CREATE TABLE tranche_schedules (
  job TEXT PRIMARY KEY,
  schedule TEXT NOT NULL,
  served_until TEXT NOT NULL
);
