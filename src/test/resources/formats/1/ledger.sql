CREATE TABLE "JOB_ERR" ("ORA_ERR_NUMBER$" TEXT, "ORA_ERR_MESG$" TEXT, "ORA_ERR_ROWID$" TEXT, "ORA_ERR_OPTYP$" TEXT, "ORA_ERR_TAG$" TEXT, "ERR$$$_AUDIT_RUN_ID" INTEGER, "ERR$$$_AUDIT_DETAIL_ID" INTEGER, "ERR$$$_ERROR_ID" TEXT, "ERR$$$_ERROR_REASON" TEXT, "ERR$$$_SEVERITY" INTEGER, "ERR$$$_OPERATOR_NAME" TEXT, "ERR$$$_ERROR_OBJECT_NAME" TEXT, "ERR$$$_ID" TEXT, "ERR$$$_LOGGED_AT" TEXT, "ERR$$$_ORIGIN" TEXT, "ERR$$$_STATUS" TEXT, "d" TEXT, "n" TEXT, PRIMARY KEY ("ERR$$$_ID"));
INSERT INTO "JOB_ERR" VALUES(NULL,'n: is not a value that decimal can carry',NULL,'I','job',1,1,'conversion','n: is not a value that decimal can carry',1,'job','n','e1hdvure-1','2027-01-02 10:14:25.963','2025-01-01','open','2025-01-01','NaN');
CREATE TABLE tranche_format (version INTEGER NOT NULL);
INSERT INTO "tranche_format" VALUES(1);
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
);
INSERT INTO "tranche_runs" VALUES(1,'job','succeeded','2027-01-02T10:14:25.407Z','2027-01-02T10:14:26.089Z','command',0,0,NULL,'{}','[]',3,2,1,0,1,0,0,0);
INSERT INTO "tranche_runs" VALUES(2,'load','succeeded','2027-01-02T10:14:26.100Z','2027-01-02T10:14:26.328Z','command',0,0,NULL,'{}','[]',2,1,1,0,1,0,0,0);
CREATE TABLE tranche_schedules (
  job TEXT PRIMARY KEY,
  schedule TEXT NOT NULL,
  served_until TEXT NOT NULL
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
INSERT INTO "tranche_window_states" VALUES('job','2025-01-01','written',2,1,1);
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
INSERT INTO "tranche_windows" VALUES(1,1,'2025-01-01','written',NULL,3,2,1,0);
INSERT INTO "tranche_windows" VALUES(2,1,'a.csv','written',NULL,2,1,1,0);
CREATE INDEX tranche_runs_by_job ON tranche_runs (job, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tranche_runs',2);
