"""The benchmark's sections. Each prints its times, as wall / CPU, and then its ratios."""
import argparse
import dataclasses
import datetime
import functools
import math
import os
import shutil
import subprocess
import sys
import time
import urllib.parse
import zipfile

import pyarrow.csv
import pyarrow.parquet

from far import delayed
from rig import (HERE, JDBC, PORT, PROJECT, URI, WORK, Server, Table, Time, check, cold, create, empty, in_turn, job, new_project,
                 postgres, process, psql, size)

NARROW = Table("transact", "tran_date", "day", "2026-01-01", "2026-02-15", "amount")
WIDE = Table("legacy_debt_daily", "idloaddate_dim", "month", "2025-01-01", "2025-07-01", "amount75")
CASES = [(table, each) for table in (NARROW, WIDE) for each in ("csv", "parquet")]
LAKE, PEER = PROJECT / "lake", WORK / "peer"
MILLION = "CREATE TABLE million AS SELECT * FROM transact WHERE tran_id <= 1000000 ORDER BY tran_id"
SECTIONS = {}


def section(function):
    SECTIONS[function.__name__.replace("_", "-")] = function
    return function


def say(label, *values):
    print(f"  {label}: " + ", ".join(f"{value:.2f}" if isinstance(value, float) else str(value) for value in values), flush=True)


def mean(ratios):
    return math.prod(ratios) ** (1 / len(ratios))


def checked(taken, folder, table):
    check(folder, table)
    return taken


def arrow(table, file_format, uri=URI, python=sys.executable):
    queries = [f"SELECT * FROM {table.name} WHERE {condition}" for condition in table.conditions()]
    return lambda: checked(process(python, HERE / "peers/arrow_export.py", uri, file_format, empty(PEER), *queries), PEER, table)


def full(run, table, *formats, **settings):
    """A whole export into an empty folder."""
    def contender():
        job(table.export(*formats, **settings))
        empty(LAKE)
        taken = run()
        for each in formats:
            check(LAKE / each, table)
        return taken
    return contender


def warmed(server, cases=CASES):
    for table, each in cases:
        full(server.run, table, each)()
    return server


def versus(repeat, run, peer, label, cases=CASES):
    speeds, cpus = [], []
    for table, each in cases:
        theirs, ours = in_turn(repeat, peer(table, each), full(run, table, each))
        say(f"{table.name} {each}", f"{label} {theirs}", f"Tranche {ours}", *([f"size {size(LAKE) / size(PEER):.2f}"] if size(PEER) else []))
        speeds.append(theirs.wall / ours.wall)
        cpus.append(ours.cpu / theirs.cpu)
    say("speed, least speed, CPU", mean(speeds), min(speeds), mean(cpus))


@section
def warm(repeat):
    with Server() as server:
        versus(repeat, warmed(server).run, arrow, "ADBC")
        for table in (NARROW, WIDE):
            csv, parquet, both = in_turn(repeat, arrow(table, "csv"), arrow(table, "parquet"), full(server.run, table, "csv", "parquet"))
            say(f"{table.name} both formats", both, "speed", (csv.wall + parquet.wall) / both.wall)


@section
def whole_process(repeat):
    full(cold, WIDE, "csv")()
    versus(repeat, cold, arrow, "ADBC")


def spark_peer(folder, pom):
    jars = WORK / folder
    if not (jars / "SparkExport.class").exists():
        process("mvn", "-q", "-f", HERE / pom, "dependency:copy-dependencies", f"-DoutputDirectory={jars}")
        process("javac", "-proc:none", "-cp", f"{jars}/*", "-d", jars, HERE / "peers/SparkExport.java")
    opens = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in
             "java.io java.lang java.lang.invoke java.net java.nio java.util sun.nio.ch sun.util.calendar".split()]
    command = ["env", "SPARK_LOCAL_IP=127.0.0.1", "java", "-Xmx4g", *opens, "-cp", f"{jars}:{jars}/*", "SparkExport", JDBC]
    return lambda table, each: lambda: checked(process(*command, table.name, each, empty(PEER), *table.conditions()), PEER, table)


@section
def spark(repeat):
    versus(repeat, cold, spark_peer("spark", "peers/pom.xml"), "Spark")


@section
def iceberg(repeat):
    """Spark takes so much longer that it runs once."""
    python = WORK / "pyiceberg/bin/python"
    if not python.exists():
        process("micromamba", "create", "-y", "-q", "-p", python.parents[1], "-c", "conda-forge", "pyiceberg", "pyarrow", "sqlalchemy")

    def by_pyiceberg(table):
        files, commit = arrow(table, "parquet")(), process(python, HERE / "peers/pyiceberg_commit.py", PEER)
        return Time(files.wall + commit.wall, files.cpu + commit.cpu)

    by_spark = spark_peer("spark-iceberg", "peers/iceberg/pom.xml")
    with Server() as server:
        warmed(server, [(table, each) for table in (NARROW, WIDE) for each in ("parquet", "iceberg")])
        for table in (NARROW, WIDE):
            peer, plain, ours = in_turn(repeat, lambda: by_pyiceberg(table),
                                        full(server.run, table, "parquet"), full(server.run, table, "iceberg"))
            theirs = by_spark(table, "iceberg")()
            say(table.name, f"Parquet {plain}", f"Iceberg {ours}", f"ADBC + PyIceberg {peer}", f"Spark {theirs}")
            say("time of Parquet's, CPU of PyIceberg's, time of Spark's", ours.wall / plain.wall, ours.cpu / peer.cpu, ours.wall / theirs.wall)


@section
def nightly(repeat):
    table = dataclasses.replace(NARROW, name="nightly")
    psql("DROP TABLE IF EXISTS nightly")
    create("nightly", "CREATE TABLE nightly AS TABLE transact; CREATE INDEX ON nightly (tran_date)")
    with Server() as server:
        def refresh():
            psql("UPDATE nightly SET amount = amount + 1 WHERE tran_date >= '2026-02-13' AND tran_id % 100 = 0")
            taken = checked(server.run(), LAKE / "parquet", table)
            assert server.report["windows"]["written"] == 2, server.report
            return taken
        for _ in range(2):
            full(server.run, table, "parquet")()
            refresh()
        theirs, ours = in_turn(repeat, arrow(table, "parquet"), refresh)
    say("2 of 45 days changed", f"ADBC {theirs}", f"Tranche {ours}", "speed", theirs.wall / ours.wall)


@section
def plans(repeat):
    create("unindexed", "CREATE TABLE unindexed AS TABLE transact")
    create("shuffled", "CREATE TABLE shuffled AS SELECT * FROM transact ORDER BY reference")
    with Server() as server:
        contenders = [full(server.run, dataclasses.replace(NARROW, name=name), "parquet") for name in ("transact", "unindexed", "shuffled")]
        contenders += [full(server.run, NARROW, "parquet", window=None), full(server.run, dataclasses.replace(NARROW, every="hour"), "parquet")]
        in_turn(1, *contenders)
        indexed, *others = in_turn(repeat, *contenders)
    say("45 windows with an index", indexed)
    for label, taken in zip(("no index", "no index, rows shuffled", "no window", "1,080 windows"), others):
        say(label, taken, "time", taken.wall / indexed.wall)


def rclone(*arguments, endpoint=None):
    return process("env", "-u", "AWS_CA_BUNDLE", "rclone", "--config", "/dev/null", "--s3-provider", "SeaweedFS",
                   "--s3-endpoint", endpoint or os.environ["TRANCHE_TEST_S3_ENDPOINT"], "--s3-access-key-id", os.environ["TRANCHE_TEST_S3_ACCESS_KEY"],
                   "--s3-secret-access-key", os.environ["TRANCHE_TEST_S3_SECRET_KEY"], *arguments)


def bucket(endpoint):
    return {"url": "s3://bench", "endpoint": endpoint,
            "access-key": os.environ["TRANCHE_TEST_S3_ACCESS_KEY"], "secret-key": os.environ["TRANCHE_TEST_S3_SECRET_KEY"]}


@section
def far(repeat):
    """1,095 daily windows of 100 rows, with the database 10 ms away and the store 40 ms."""
    create("years", "CREATE TABLE years AS SELECT date '2023-01-01' + ((tran_id - 1) / 100)::int AS d, * FROM transact WHERE tran_id <= 109500;"
           " CREATE INDEX ON years (d)")
    table = Table("years", "d", "day", "2023-01-01", "2025-12-31", "amount")
    database = str(delayed(PORT, 0.010))
    store = f"http://127.0.0.1:{delayed(urllib.parse.urlparse(os.environ['TRANCHE_TEST_S3_ENDPOINT']).port, 0.040)}"
    new_project({"db": {"url": JDBC.replace(str(PORT), database)}}, {"s3": bucket(store)})
    job(table.export("csv", store="s3"))
    rclone("mkdir", ":s3:bench")

    def theirs():
        """One query, whose lines awk deals out by their date."""
        first = process("sh", "-c", f"psql -X {URI.replace(str(PORT), database)} -c '\\copy years TO PSTDOUT CSV' | awk -F, '{{print > ($1 \".csv\")}}'", cwd=empty(PEER))
        second = rclone("copy", "--transfers", "16", PEER, ":s3:bench/copy", endpoint=store)
        return Time(first.wall + second.wall, first.cpu + second.cpu)

    def ours():
        taken = cold()
        rclone("copy", ":s3:bench/csv", empty(PEER))
        return checked(taken, PEER, table)

    def anew(contender, *folders):
        for folder in folders:
            rclone("delete", f":s3:bench/{folder}")
        return contender()

    first = in_turn(repeat, lambda: anew(theirs, "copy"), lambda: anew(ours, "csv", "_tranche"))
    for label, (peer, tranche) in ("first run", first), ("nothing changed", in_turn(repeat, theirs, cold)):
        say(label, f"psql and rclone {peer}", f"Tranche {tranche}", "time", tranche.wall / peer.wall)


@section
def family(repeat):
    """200 tables, created and loaded in an empty database."""
    copy = URI.removesuffix("postgres") + "mirror"
    for rows in 1000, 10000:
        schema = f"family{rows}"
        if not psql(f"SELECT to_regnamespace('{schema}')"):
            psql(f"CREATE SCHEMA {schema}", *(f"CREATE TABLE {schema}.t{n} AS SELECT * FROM transact LIMIT {rows}; ALTER TABLE {schema}.t{n} ADD PRIMARY KEY (tran_id)"
                                              for n in range(200)))

        def into_a_new_database(work):
            psql("DROP DATABASE IF EXISTS mirror WITH (FORCE)", "CREATE DATABASE mirror")
            new_project({"db": {"url": JDBC}, "mirror": {"url": JDBC.replace("/postgres?", "/mirror?")}}, {})
            job({"source": {"connection": "db", "tables": f"{schema}.*"},
                 "load": {"connection": "mirror", "table": schema + ".{name}", "mode": "merge", "create": True, "delete-missing": True}})
            taken = work()
            totals = "SELECT count(*), sum(amount) FROM (" + " UNION ALL ".join(f"TABLE {schema}.t{n}" for n in range(200)) + ") t"
            assert subprocess.check_output(["psql", "-qAtX", copy, "-c", totals], text=True).strip() == psql(totals)
            return taken

        theirs, ours = in_turn(repeat, lambda: into_a_new_database(lambda: process("sh", "-c", f"pg_dump -n {schema} {URI} | psql -qX {copy}")),
                               lambda: into_a_new_database(cold))
        say(f"{rows} rows each", f"pg_dump | psql {theirs}", f"Tranche {ours}", "time", ours.wall / theirs.wall)


@section
def s3(repeat):
    rclone("mkdir", ":s3:bench")
    with Server() as server:
        for table, each in CASES:
            def direct():
                job(table.export(each, store="s3"))
                rclone("delete", ":s3:bench")
                taken = server.run()
                rclone("copy", f":s3:bench/{each}", empty(PEER))
                return checked(taken, PEER, table)

            def in_two_steps():
                rclone("delete", ":s3:bench")
                first, second = full(server.run, table, each)(), rclone("copy", LAKE / each, ":s3:bench/copy")
                return Time(first.wall + second.wall, first.cpu + second.cpu)

            direct()
            theirs, ours = in_turn(repeat, in_two_steps, direct)
            say(f"{table.name} {each}", f"folder and rclone {theirs}", f"S3 {ours}", "time", ours.wall / theirs.wall)


def load_file(name, every):
    """Each `every`th row is bad: in turn a non-number, a duplicate key and a failed check."""
    file = WORK / f"{name}.csv"
    if not file.exists():
        fault = f"CASE WHEN tran_id % {every} = 0 THEN tran_id / {every} % 3 END"
        psql(f"\\copy (SELECT CASE {fault} WHEN 1 THEN tran_id - 1 ELSE tran_id END AS tran_id, tran_date, value_date, account_id,"
             f" CASE {fault} WHEN 2 THEN -1 ELSE branch END AS branch, CASE {fault} WHEN 0 THEN 'five' ELSE amount::text END AS amount,"
             f" fx_rate, currency, status, reversed, reference, memo FROM million ORDER BY million.tran_id) TO '{file}' CSV HEADER")
    return file


def loading(run, source, every=2_000_000, mode="append", **more):
    def contender():
        job({"source": source, "load": {"connection": "db", "table": "loaded", "mode": mode}, "errors": {"limit": "unlimited"}, **more})
        psql("DROP TABLE IF EXISTS loaded, loaded_err, tranche_loads",
             "CREATE TABLE loaded (LIKE transact, PRIMARY KEY (tran_id), CHECK (branch >= 0))",
             *(["INSERT INTO loaded TABLE million"] if mode == "replace-window" else []), "CHECKPOINT")
        taken = run()
        digest = "SELECT count(*), sum(hashtext(t::text)) FROM %s t"
        assert psql(digest % "loaded") == psql(digest % f"(SELECT * FROM million WHERE tran_id % {every} <> 0)")
        return taken
    return contender


@section
def loads(repeat):
    create("million", MILLION)
    files = [("clean", 2_000_000), ("1% bad", 100), ("half bad", 2)]
    sources = [({"files": str(load_file(f"every-{every}", every))}, every) for _, every in files]
    table = {"connection": "db", "table": "million"}
    copy = loading(lambda: process("psql", "-X", URI, "-c", f"\\copy loaded FROM '{sources[0][0]['files']}' CSV HEADER"), table)
    pipe = loading(lambda: process("sh", "-c", f"psql -X {URI} -c '\\copy million TO STDOUT' | psql -X {URI} -c '\\copy loaded FROM STDIN'"), table)
    floor, *times = in_turn(repeat, copy, *(loading(cold, *source) for source in sources))
    say("psql \\copy", floor)
    for (label, _), taken in zip(files, times):
        say(f"{label}, whole process", taken, "time", taken.wall / floor.wall)
    with Server() as server:
        def dropped():
            shutil.copy(sources[0][0]["files"], empty(PROJECT / "inbox/job") / "a.csv")
            cpu, started = server.cpu(), time.perf_counter()
            while not (PROJECT / "inbox/job/done/a.csv").exists() and time.perf_counter() - started < 60:
                time.sleep(0.02)
            return Time(time.perf_counter() - started, server.cpu() - cpu)

        ours = [loading(server.run, *source) for source in sources[:2]] + [loading(server.run, table), loading(dropped, {"files": "*.csv"})]
        in_turn(1, *ours[:3])
        floor, piped, clean, bad, copied, drop = in_turn(repeat, copy, pipe, *ours)
    say("psql \\copy; two, piped", floor, piped)
    for label, taken, peer in (("clean", clean, floor), ("1% bad", bad, floor), ("table to table", copied, piped), ("dropped, 3 s to settle", drop, floor)):
        say(f"{label}, warm", taken, "time", taken.wall / peer.wall)


def workbook(file, names):
    """As Excel lays one out, with a shared string for each cell of text. A library would take minutes to write it."""
    texts = ["currency", "status", "reference", "memo"]
    days = "extract(epoch FROM {}::timestamp)::float8 / 86400 + 25569".format
    cells = {"tran_date": (' s="2"', days("tran_date")), "value_date": (' s="1"', days("value_date")), "reversed": (' t="b"', "reversed::int"),
             **{name: (' t="s"', f"CASE WHEN {name} IS NOT NULL THEN 4 * (tran_id - 1) + {at} END") for at, name in enumerate(texts)}}
    row = ", ".join(f"""'<c r="{chr(65 + at)}' || tran_id + 1 || '"{cells.get(name, [""])[0]}><v>' || {cells.get(name, ["", name])[1]} || '</v></c>'"""
                    for at, name in enumerate(names))
    strings = ", ".join(f"'<si><t>', {name}, '</t></si>'" for name in texts)
    header = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in names)
    link = '<Relationship Id="{0}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{0}" Target="{1}.xml"/>'.format
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("_rels/.rels", f"<Relationships>{link('officeDocument', 'xl/workbook')}</Relationships>")
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{''.join(link(each, each) for each in ('worksheet', 'styles', 'sharedStrings'))}</Relationships>")
        book.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="rows" id="worksheet"/></sheets></workbook>')
        book.writestr("xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="22"/></cellXfs></styleSheet>')
        for part, start, line, end in (("sharedStrings", "<sst>", strings, "</sst>"),
                                       ("worksheet", f"<worksheet><sheetData><row>{header}</row>", f"'<row>', {row}, '</row>'", "</sheetData></worksheet>")):
            book.writestr(f"xl/{part}.xml", start + psql(f"SELECT concat({line}) FROM million ORDER BY tran_id") + end)


def million_as(kind):
    """The source of a job that reads the million rows from a file of this kind."""
    clean, file = load_file("every-2000000", 2_000_000), WORK / f"million.{kind}"
    names = psql("SELECT attname FROM pg_attribute WHERE attrelid = 'million'::regclass AND attnum > 0 ORDER BY attnum").split()
    source = {"files": str(clean if kind == "csv" else file)}
    if kind == "fixed":
        widths = [int(psql(f"SELECT max(length({name}::text)) FROM million")) for name in names]
        source["fixed"] = {name: f"{sum(widths[:at]) + 1}-{sum(widths[:at + 1])}" for at, name in enumerate(names)}
    if kind == "csv" or file.exists():
        return source
    if kind in ("jsonl", "fixed"):
        line = "row_to_json(million)" if kind == "jsonl" else " || ".join(f"rpad(coalesce({name}::text, ''), {width})" for name, width in zip(names, widths))
        psql(f"\\copy (SELECT {line} FROM million ORDER BY tran_id) TO '{file}' CSV QUOTE E'\\x01' DELIMITER E'\\x02'")
        return source
    if kind == "xlsx":
        workbook(file, names)
        return source
    options = pyarrow.csv.ConvertOptions(strings_can_be_null=True, true_values=["t"], false_values=["f"],
                                         column_types={"amount": pyarrow.decimal128(18, 2), "fx_rate": pyarrow.decimal128(18, 6)})
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(clean, convert_options=options), file)
    return source
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy hh:mm:ss", "use_zip64": True}) as book:
        sheet = book.add_worksheet()
        for at, name in enumerate(names):
            sheet.write_column(0, at, [name, *table[name].to_pylist()])
    return source


@section
def formats(repeat):
    create("million", MILLION)
    kinds = ("csv", "jsonl", "fixed", "xlsx", "parquet")
    times = in_turn(repeat, *(loading(cold, million_as(kind)) for kind in kinds))
    for kind, taken in zip(kinds, times):
        say(f"{kind}, whole process", taken, "time", taken.wall / times[0].wall)


@section
def baseline(repeat):
    """TRANCHE_BENCH_BASELINE is the bin/tranche of another checkout, which gets the same jobs."""
    if "TRANCHE_BENCH_BASELINE" not in os.environ:
        return say("skipped", "TRANCHE_BENCH_BASELINE is not set")
    launcher, twin = os.environ["TRANCHE_BENCH_BASELINE"], empty(WORK / "twin")
    for shared in ("config", "lake"):
        (twin / shared).symlink_to(PROJECT / shared)
    create("million", MILLION)
    create("small", "CREATE TABLE small AS SELECT * FROM transact LIMIT 1000")
    work = {f"{table.name} {each}": lambda run, table=table, each=each: full(run, table, each) for table, each in CASES}
    for label, every in (("clean", 2_000_000), ("1% bad", 100)):
        work[f"load, {label}"] = lambda run, every=every: loading(run, {"files": str(load_file(f"every-{every}", every))}, every)
    work["load, Parquet"] = lambda run: loading(run, million_as("parquet"))
    work["load, table to table"] = lambda run: loading(run, {"connection": "db", "table": "million"})
    work["replace-window, table to table"] = lambda run: loading(
        run, {"connection": "db", "table": "million"}, mode="replace-window", window={"column": "tran_date", "every": "day"})

    def compare(label, *contenders):
        in_turn(1, *contenders)
        theirs, ours = in_turn(repeat, *contenders)
        say(label, f"baseline {theirs}", f"Tranche {ours}", "time", ours.wall / theirs.wall)

    with Server(launcher, twin) as other, Server() as server:
        for label, contender in work.items():
            compare(label + ", warm", contender(other.run), contender(server.run))
    runs = (lambda: process(launcher, "run", "job", "--project", str(twin)), cold)
    compare("1,000 rows, whole process", *(full(run, dataclasses.replace(NARROW, name="small"), "csv", window=None) for run in runs))


@section
def tenfold(repeat):
    create("tenfold", "CREATE TABLE tenfold AS SELECT transact.* FROM transact, generate_series(tran_id, tran_id + 9);"
                      " CREATE INDEX ON tenfold (tran_date)")
    usual, large = in_turn(repeat, full(cold, NARROW, "parquet"), full(cold, dataclasses.replace(NARROW, name="tenfold"), "parquet"))
    say("4 and 40 million rows", usual, large, "time", large.wall / usual.wall)


@section
def start(repeat):
    psql("CREATE SCHEMA IF NOT EXISTS small", *(f"CREATE TABLE IF NOT EXISTS small.t{n} AS SELECT * FROM transact LIMIT 1000" for n in range(200)))
    jars = f"{HERE.parent}/target/launcher/lib/tranche.jar"
    process("javac", "-proc:none", "-cp", jars, "-d", WORK, HERE / "peers/BareCamel.java")

    def family():
        job({"source": {"connection": "db", "tables": "small.t*"}, "export": [{"store": "lake", "folder": "{name}", "format": "parquet"}]})
        empty(LAKE)
        return checked(cold(), LAKE / "199", one)

    one = dataclasses.replace(NARROW, name="small.t199")
    single = full(cold, one, "parquet", window=None)
    single()
    bare, ours, many = in_turn(repeat, lambda: process("java", "-cp", f"{WORK}:{jars}", "BareCamel"), single, family)
    say("1,000 rows", f"bare Camel {bare}", f"Tranche {ours}", "time", ours.wall / bare.wall)
    say("200 such tables", many, "time against one", many.wall / ours.wall)


@section
def other_tables(repeat):
    rows = "SELECT n, date '2025-01-01' + ((n - 1) * 181 / %d)::int AS d, %s FROM generate_series(1, %d::bigint) n"
    shapes = {
        "lineitem": (2_000_000, "draw(n, 1, 200000) AS partkey, draw(n, 2, 10000) AS suppkey, (n % 7)::int AS linenumber,"
                     " draw(n, 3, 50)::numeric(15,2) AS quantity, (draw(n, 4, 10000000) / 100.0)::numeric(15,2) AS price,"
                     " (draw(n, 5, 11) / 100.0)::numeric(15,2) AS discount, (draw(n, 6, 9) / 100.0)::numeric(15,2) AS tax,"
                     " chr(65 + draw(n, 7, 3)::int)::char(1) AS flag, chr(70 + draw(n, 8, 2)::int)::char(1) AS status,"
                     " date '1992-01-01' + draw(n, 9, 2500)::int AS committed, date '1992-01-01' + draw(n, 10, 2500)::int AS received,"
                     " ('INSTRUCTION ' || draw(n, 11, 4))::char(25) AS instruction, ('MODE ' || draw(n, 12, 7))::char(10) AS mode,"
                     " left(md5(n::text), 10 + draw(n, 13, 22)::int)::varchar(44) AS comment"),
        "long_text": (150_000, "repeat(md5(n::text) || ' a, \"quoted\" word ', 10 + draw(n, 1, 50)::int) AS body"),
        "mostly_null": (1_000_000, ", ".join(f"CASE draw(n, {c}, 50) WHEN 0 THEN n END AS c{c}" for c in range(60))),
        "decimals": (1_000_000, ", ".join(f"(draw(n, {c}, 1e18::bigint) * 1e9 + draw(n, -{c}, 1e18::bigint) / 1e10)::numeric(38,10) AS c{c}" for c in range(1, 7))),
        "zoned": (2_000_000, ", ".join(f"to_timestamp(draw(n, {c}, 2e15::bigint) / 1e6) AS c{c}" for c in range(6))),
    }
    with Server() as server:
        for name, (count, columns) in shapes.items():
            create(name, f"CREATE TABLE {name} AS {rows % (count, columns, count)}; CREATE INDEX ON {name} (d)")
            table = Table(name, "d", "month", "2025-01-01", "2025-07-01", "n")
            for each in ("csv", "parquet"):
                full(server.run, table, each)()
                theirs, ours = in_turn(repeat, arrow(table, each), full(server.run, table, each))
                say(f"{name} {each}", f"ADBC {theirs}", f"Tranche {ours}", "speed, CPU", theirs.wall / ours.wall, ours.cpu / theirs.cpu)


@section
def options(repeat):
    rules = [{"column": "currency", "in": ["EUR", "USD", "GBP", "CHF", "JPY", "PLN"]}, {"column": "amount", "min": -500000}, {"column": "reference", "pattern": "[0-9a-f]+"}]
    with Server() as server:
        contenders = {
            "plain CSV": full(server.run, NARROW, "csv"),
            "gzip": full(server.run, NARROW, "csv", options={"compression": "gzip"}),
            "three rules": full(server.run, NARROW, "csv", rules=rules),
            "unique": full(server.run, NARROW, "csv", rules=[{"unique": ["tran_id"]}]),
        }
        in_turn(1, *contenders.values())
        times = in_turn(repeat, *contenders.values())
    for label, taken in zip(contenders, times):
        say(label, taken, "time", taken.wall / times[0].wall)


@section
def jdbc(repeat):
    """The reader that serves every database with no fast path, on H2, whose own CSVWRITE is the peer."""
    create("million", MILLION)
    url, jars = f"jdbc:h2:{WORK}/h2;DATABASE_TO_LOWER=TRUE", f"{HERE.parent}/target/launcher/lib/tranche.jar"
    table = dataclasses.replace(NARROW, name="million")

    def h2(sql):
        return process("java", "-Xmx256m", "-cp", jars, "org.h2.tools.Shell", "-url", url, "-user", "sa", "-password", "", "-sql", sql)

    if not (WORK / "h2.mv.db").exists():
        h2("CREATE TABLE million (tran_id bigint PRIMARY KEY, tran_date timestamp, value_date date, account_id int, branch smallint,"
           " amount numeric(15,2), fx_rate numeric(12,6), currency char(3), status varchar(12), reversed boolean, reference varchar(32),"
           f" memo varchar(120)) AS SELECT * FROM CSVREAD('{load_file('every-2000000', 2_000_000)}'); CREATE INDEX ON million (tran_date)")
    new_project({"db": {"url": url, "user": "sa"}}, {"lake": {"url": "lake"}})
    theirs, csv, parquet = in_turn(
        repeat, lambda: checked(h2(f"SET LAZY_QUERY_EXECUTION TRUE; CALL CSVWRITE('{empty(PEER)}/all.csv', 'TABLE million')"), PEER, table),
        full(cold, table, "csv"), full(cold, table, "parquet"))
    say("1,000,000 rows", f"CSVWRITE {theirs}", f"Tranche CSV {csv}", f"Parquet {parquet}", "speed", theirs.wall / csv.wall)


@section
def mariadb(repeat):
    """TRANCHE_BENCH_MARIADB is user:password@host:port/database, loaded with tables-mariadb.sql."""
    if "TRANCHE_BENCH_MARIADB" not in os.environ:
        return say("skipped", "TRANCHE_BENCH_MARIADB is not set")
    uri = "mysql://" + os.environ["TRANCHE_BENCH_MARIADB"]
    parts, python = urllib.parse.urlparse(uri), WORK / "connectorx/bin/python"
    if not python.exists():
        process("micromamba", "create", "-y", "-p", WORK / "connectorx", "-c", "conda-forge", "connectorx", "pyarrow")
    new_project({"db": {"url": f"jdbc:mariadb://{parts.hostname}:{parts.port}{parts.path}", "user": parts.username, "password": parts.password}},
                {"lake": {"url": "lake"}})
    client = ["mariadb", "-N", "-h", parts.hostname, "-P", str(parts.port), "-u", parts.username, f"-p{parts.password}", parts.path[1:], "-e"]

    @functools.cache
    def ask(query):
        return subprocess.check_output([*client, query], text=True).strip().replace("\t", "|")

    cases = [(dataclasses.replace(table, ask=ask), each) for table, each in CASES]
    with Server() as server:
        versus(repeat, warmed(server, cases[2:]).run, lambda table, each: arrow(table, each, uri, python), "ConnectorX", cases)
        for table, each in cases:
            unshared = {"connection": "db", "table": table.name, "snapshot": "none"}
            single, none = in_turn(repeat, full(server.run, table, each), full(server.run, table, each, source=unshared))
            say(f"{table.name} {each}", f"snapshot: single {single}", f"none {none}", "time", single.wall / none.wall)


@section
def server_life(repeat):
    psql("CREATE TABLE IF NOT EXISTS tiny AS SELECT * FROM transact LIMIT 10")
    for n in range(200):
        job({"source": {"connection": "db", "table": "tiny"}, "export": [{"store": "lake", "folder": str(n), "format": "csv"}],
             "schedule": "0 0 2 1 1 ?"}, f"job{n}")
    started = time.perf_counter()
    with Server() as server:
        assert len(server.ask("/api/jobs")) == 200
        say("seconds until it lists 200 jobs", time.perf_counter() - started)
        for run in range(1, 2001):
            assert server.ask(f"/api/jobs/job{run % 200}/runs?wait=true", b'{"force": true}')["status"] == "succeeded"
            if run in (400, 1200, 2000):
                pid = str(server.process.pid)
                heap = subprocess.check_output(["jcmd", pid, "GC.class_histogram"], text=True).split()[-1]
                say(f"after {run} runs: MiB of live heap, threads, open files, connections", int(heap) / 2 ** 20,
                    len(os.listdir(f"/proc/{pid}/task")), len(os.listdir(f"/proc/{pid}/fd")),
                    psql("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'tranche'"))
        dropped = datetime.datetime.now(datetime.timezone.utc)
        (PROJECT / "inbox/job0/go").touch()
        time.sleep(6)
        run = server.ask("/api/jobs/job0")["last"]
        assert run["trigger"] == "drop"
        say("seconds from a drop to its run, 3 of them to settle", (datetime.datetime.fromisoformat(run["started"].replace("Z", "+00:00")) - dropped).total_seconds())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("sections", nargs="*", help="of: " + ", ".join(SECTIONS))
    arguments = parser.parse_args()
    with postgres():
        create("transact", "SET tranche.narrow_rows = 4000000; SET tranche.wide_rows = 400000;" + (HERE / "tables.sql").read_text())
        psql("VACUUM (FREEZE, ANALYZE) legacy_debt_daily", "SELECT count(*) FROM transact WHERE tran_date > '2026-01-01' AND memo > ''")
        for name in arguments.sections or SECTIONS:
            print(name, flush=True)
            new_project({"db": {"url": JDBC}}, {"lake": {"url": "lake"}, "s3": bucket(os.environ["TRANCHE_TEST_S3_ENDPOINT"])})
            SECTIONS[name](arguments.repeat)


main()
