CREATE TABLE tranche_coverage (
  job TEXT PRIMARY KEY,
  facts TEXT NOT NULL
);
CREATE TABLE tranche_family_tables (
  job TEXT PRIMARY KEY,
  family TEXT NOT NULL,
  name TEXT NOT NULL,
  table_schema TEXT,
  table_name TEXT NOT NULL,
  present INTEGER NOT NULL
);
INSERT INTO "tranche_family_tables" VALUES('job.b','job','b','PUBLIC','S_B',1);
INSERT INTO "tranche_family_tables" VALUES('job.a','job','a','PUBLIC','S_A',1);
INSERT INTO "tranche_family_tables" VALUES('job.c','job','c','PUBLIC','S_C',1);
CREATE TABLE tranche_file_samples (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job TEXT NOT NULL,
  name TEXT NOT NULL,
  sample TEXT NOT NULL,
  UNIQUE (job, name)
);
INSERT INTO "tranche_file_samples" VALUES(1,'feed','a-92014a4a23ff5970','wITpsDRKSwE=');
CREATE TABLE tranche_format (version INTEGER NOT NULL);
INSERT INTO "tranche_format" VALUES(1);
INSERT INTO "tranche_format" VALUES(2);
INSERT INTO "tranche_format" VALUES(3);
CREATE TABLE tranche_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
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
, rows_deleted BIGINT NOT NULL DEFAULT 0, rows_corrected BIGINT NOT NULL DEFAULT 0, command_exit INTEGER, command_output TEXT, windows_left BIGINT NOT NULL DEFAULT 0, request TEXT, window_range TEXT, warnings_dismissed INTEGER NOT NULL DEFAULT 0, failure_dismissed INTEGER NOT NULL DEFAULT 0);
INSERT INTO "tranche_runs" VALUES(1,'build','succeeded','2027-01-04T18:36:07.983Z','2027-01-04T18:36:08.366Z','command',0,0,NULL,'{}','[]',0,0,0,0,0,0,0,0,0,0,0,'built
',0,NULL,NULL,0,0);
INSERT INTO "tranche_runs" VALUES(2,'job.a','succeeded','2027-01-04T18:36:09.938Z','2027-01-04T18:36:10.124Z','command',0,0,NULL,'{}','[]',1,1,0,0,1,0,0,0,0,0,NULL,NULL,0,NULL,NULL,0,0);
INSERT INTO "tranche_runs" VALUES(3,'job.b','succeeded','2027-01-04T18:36:10.135Z','2027-01-04T18:36:10.162Z','command',0,0,NULL,'{}','[]',1,1,0,0,1,0,0,0,0,0,NULL,NULL,0,NULL,NULL,0,0);
INSERT INTO "tranche_runs" VALUES(4,'job.c','succeeded','2027-01-04T18:36:10.166Z','2027-01-04T18:36:10.192Z','command',0,0,NULL,'{}','[]',1,1,0,0,1,0,0,0,0,0,NULL,NULL,0,NULL,NULL,0,0);
INSERT INTO "tranche_runs" VALUES(5,'feed','succeeded','2027-01-04T18:36:10.215Z','2027-01-04T18:36:10.292Z','command',0,0,NULL,'{}','[]',1,1,0,0,1,0,0,0,0,0,NULL,NULL,0,NULL,NULL,0,0);
CREATE TABLE tranche_schedules (
  job TEXT PRIMARY KEY,
  schedule TEXT NOT NULL,
  served_until TEXT NOT NULL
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
INSERT INTO "tranche_store_files" VALUES('feed','a.csv','36ba97450923c212ea04066f88bf362233afd623eb76a520a7bf4a7d8121d8b3','4 2025-01-01T00:00:00Z',5,0,'');
CREATE TABLE tranche_window_states (
  job TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  rows_written BIGINT NOT NULL,
  rows_rejected BIGINT NOT NULL,
  run BIGINT NOT NULL,
  PRIMARY KEY (job, name)
);
INSERT INTO "tranche_window_states" VALUES('job.a','all','written',1,0,2);
INSERT INTO "tranche_window_states" VALUES('job.b','all','written',1,0,3);
INSERT INTO "tranche_window_states" VALUES('job.c','all','written',1,0,4);
CREATE TABLE tranche_windows (
  run BIGINT NOT NULL,
  detail BIGINT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  error TEXT,
  rows_read BIGINT NOT NULL,
  rows_written BIGINT NOT NULL,
  rows_rejected BIGINT NOT NULL,
  rows_reported BIGINT NOT NULL, rows_deleted BIGINT NOT NULL DEFAULT 0, rows_corrected BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (run, detail)
);
INSERT INTO "tranche_windows" VALUES(2,1,'all','written',NULL,1,1,0,0,0,0);
INSERT INTO "tranche_windows" VALUES(3,1,'all','written',NULL,1,1,0,0,0,0);
INSERT INTO "tranche_windows" VALUES(4,1,'all','written',NULL,1,1,0,0,0,0);
INSERT INTO "tranche_windows" VALUES(5,1,'a.csv','written',NULL,1,1,0,0,0,0);
CREATE INDEX tranche_runs_by_job ON tranche_runs (job, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tranche_runs',5);
INSERT INTO "sqlite_sequence" VALUES('tranche_file_samples',1);
