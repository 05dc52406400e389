"""The fastest peers known: ADBC (PostgreSQL) or ConnectorX (MariaDB) into pyarrow, two windows at a time.

usage: arrow_export.py URI csv|parquet FOLDER QUERY...   Each query becomes one file.
"""
import sys
from concurrent.futures import ProcessPoolExecutor

uri, file_format, folder, *queries = sys.argv[1:]


def fetch(query):
    if uri.startswith("mysql"):
        import connectorx

        return connectorx.read_sql(uri, query, return_type="arrow")
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(uri) as connection, connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetch_arrow_table()


def export(number, query):
    if file_format == "csv":
        from pyarrow.csv import write_csv as write
    else:
        from pyarrow.parquet import write_table as write
    write(fetch(query), f"{folder}/{number}.{file_format}")


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(export, range(len(queries)), queries))
