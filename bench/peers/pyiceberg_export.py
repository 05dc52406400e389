"""ADBC into an Iceberg table by PyIceberg's fastest way: pyarrow writes two windows at a time, and one commit adds them.

usage: pyiceberg_export.py URI FOLDER QUERY...
"""
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import pyarrow.parquet
from adbc_driver_postgresql import dbapi

uri, folder, *queries = sys.argv[1:]


def export(number, query):
    with dbapi.connect(uri) as connection, connection.cursor() as cursor:
        cursor.execute(query)
        pyarrow.parquet.write_table(cursor.fetch_arrow_table(), f"{folder}/data/{number}.parquet")
    return f"file://{folder}/data/{number}.parquet"


if __name__ == "__main__":
    os.mkdir(f"{folder}/data")
    with ProcessPoolExecutor(2) as pool:
        files = list(pool.map(export, range(len(queries)), queries))
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog("peer", uri="sqlite:///:memory:", warehouse=f"file://{folder}")
    catalog.create_namespace("peer")
    schema = pyarrow.parquet.read_schema(f"{folder}/data/0.parquet")
    catalog.create_table("peer.t", schema, location=f"file://{folder}").add_files(files)
