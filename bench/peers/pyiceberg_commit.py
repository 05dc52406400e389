"""PyIceberg's fastest way to a table: one commit that adds the Parquet files which arrow_export.py has written.

usage: pyiceberg_commit.py FOLDER   It is a process of its own, since conda-forge has ADBC only for an older Python.
"""
import glob
import sys

import pyarrow.parquet
from pyiceberg.catalog.sql import SqlCatalog

folder = sys.argv[1]
files = glob.glob(f"{folder}/*.parquet")
catalog = SqlCatalog("peer", uri="sqlite:///:memory:", warehouse=f"file://{folder}")
catalog.create_namespace("peer")
table = catalog.create_table("peer.t", pyarrow.parquet.read_schema(files[0]), location=f"file://{folder}")
table.add_files([f"file://{file}" for file in files])
