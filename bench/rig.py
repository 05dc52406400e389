"""What the benchmark's sections stand on: PostgreSQL, a project, a warm server, timing and checking."""
import contextlib
import datetime
import decimal
import glob
import json
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import time
import urllib.request
from dataclasses import dataclass

import pyarrow
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet

HERE = pathlib.Path(__file__).resolve().parent
WORK = pathlib.Path(os.environ["TRANCHE_BENCH"])
PROJECT = WORK / "project"
TRANCHE = str(HERE.parent / "bin/tranche")
PORT = int(os.environ.get("TRANCHE_BENCH_PORT", "25432"))
URI = f"postgresql://postgres@127.0.0.1:{PORT}/postgres"
JDBC = f"jdbc:postgresql://127.0.0.1:{PORT}/postgres?user=postgres"
ENVIRONMENT = {**os.environ, "JAVA_OPTS": "-Xmx256m -Daws.disableEc2Metadata=true " + os.environ.get("JAVA_OPTS", "")}


@dataclass
class Time:
    wall: float
    cpu: float

    def __str__(self):
        return f"{self.wall:.2f} s / {self.cpu:.2f} s"


@dataclass
class Table:
    """`total` is a numeric column whose sum, with the count, proves an output; `ask` queries its database."""

    name: str
    date: str
    every: str
    first: str
    end: str
    total: str
    ask: object = None

    def conditions(self):
        start, end = datetime.date.fromisoformat(self.first), datetime.date.fromisoformat(self.end)
        while start < end:
            after = start + datetime.timedelta(1) if self.every == "day" else (start + datetime.timedelta(32)).replace(day=1)
            yield f"{self.date} >= '{start}' AND {self.date} < '{after}'"
            start = after

    def export(self, *formats, store="lake", connection="db", options=None, **more):
        window = {"column": self.date, "every": self.every, "from": self.first, "to": self.end}
        outputs = [{"store": store, "folder": each, "format": each, **(options or {})} for each in formats]
        return {"source": {"connection": connection, "table": self.name}, "window": window, "export": outputs, "parallel": 2, **more}


def psql(*commands):
    arguments = [word for command in commands for word in ("-c", command)]
    return subprocess.run(["psql", "-qAtX", "-v", "ON_ERROR_STOP=1", URI, *arguments], check=True, text=True,
                          stdout=subprocess.PIPE, env={**os.environ, "PGOPTIONS": "-c client_min_messages=error"}).stdout.strip()


@contextlib.contextmanager
def postgres():
    binaries = pathlib.Path((glob.glob("/usr/lib/postgresql/*/bin/pg_ctl") or [shutil.which("pg_ctl")])[-1]).parent
    data = WORK / "postgres"
    user = "postgres" if os.geteuid() == 0 else None

    def call(program, *arguments):
        subprocess.run([binaries / program, "-D", data, *arguments], check=True, user=user, cwd="/", stdout=subprocess.DEVNULL)

    if not data.exists():
        data.mkdir()
        if user:
            shutil.chown(data, user)
        call("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8")
    call("pg_ctl", "-w", "-l", data / "log", "start", "-o", f"-p {PORT} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
         " -c shared_buffers=4GB -c max_wal_size=8GB -c fsync=off -c autovacuum=off")
    try:
        yield
    finally:
        call("pg_ctl", "-w", "stop", "-m", "fast")


def create(table, statement):
    if not psql(f"SELECT to_regclass('{table}')"):
        psql(statement, f"VACUUM (FREEZE, ANALYZE) {table}", "CHECKPOINT")


def new_project(connections, stores):
    shutil.rmtree(PROJECT, ignore_errors=True)
    (PROJECT / "config/jobs").mkdir(parents=True)
    (PROJECT / "config/tranche.yaml").write_text(json.dumps({"connections": connections, "stores": stores}))


def job(settings, name="job"):
    (PROJECT / f"config/jobs/{name}.yaml").write_text(json.dumps(settings))


def empty(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    os.sync()
    return folder


def process(*command, **options):
    """Its CPU includes its children's, and never the database's."""
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, **options)
    wall, after = time.perf_counter() - started, os.times()
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {done.stderr[-2000:]}")
    return Time(wall, sum(after[2:4]) - sum(before[2:4]))


def cold(*options):
    return process(TRANCHE, "run", "job", "--project", str(PROJECT), *options)


@dataclass
class Server:
    launcher: str = TRANCHE
    project: pathlib.Path = PROJECT

    def __enter__(self):
        self.process = subprocess.Popen([self.launcher, "serve", "--port", "0", "--project", str(self.project)], env=ENVIRONMENT, text=True,
                                        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.address = re.search(r"(http://\S+)/#key=", self.process.stdout.readline()).group(1)
        self.key = (self.project / "var/token").read_text().strip()
        return self

    def __exit__(self, *failure):
        self.process.terminate()
        self.process.wait()

    def cpu(self):
        fields = pathlib.Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def ask(self, path, body=None):
        request = urllib.request.Request(self.address + path, body, {"Authorization": "Bearer " + self.key})
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    def run(self):
        cpu, started = self.cpu(), time.perf_counter()
        self.report = self.ask("/api/jobs/job/runs?wait=true", b"")
        taken = Time(time.perf_counter() - started, self.cpu() - cpu)
        if self.report["status"] != "succeeded":
            raise RuntimeError(self.report["error"])
        return taken


def in_turn(repeat, *contenders):
    """Runs each contender once a round, and returns each one's medians."""
    rounds = [[contender() for contender in contenders] for _ in range(repeat)]
    return [Time(statistics.median(t.wall for t in times), statistics.median(t.cpu for t in times)) for times in zip(*rounds)]


def check(folder, table):
    """The files' row count and the exact sum of one column must be the source's."""
    rows, total = 0, decimal.Decimal(0)
    for file in folder.rglob("[!._]*.*"):
        if file.parent.name == "metadata":
            continue
        if file.suffix == ".parquet":
            values = pyarrow.parquet.read_table(file, columns=[table.total])[0]
        else:
            only = pyarrow.csv.ConvertOptions(include_columns=[table.total], column_types={table.total: pyarrow.string()})
            values = pyarrow.csv.read_csv(file, convert_options=only)[0]
        rows += len(values)
        total += pyarrow.compute.sum(values.cast(pyarrow.decimal128(38, 4))).as_py() or 0
    expected = (table.ask or psql)(f"SELECT count(*), sum({table.total}) FROM {table.name}").split("|")
    if (rows, total) != (int(expected[0]), decimal.Decimal(expected[1])):
        raise RuntimeError(f"{folder} has {rows} rows that sum to {total}, but {table.name} has {expected}")


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*.parquet"))
