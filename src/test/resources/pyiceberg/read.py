"""Answers each line of JSON, {"location", "filter", "properties"}, with a table's rows and the number of files read."""
import datetime
import decimal
import json
import struct
import sys

from pyiceberg.table import StaticTable


def spelled(value):
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "NaN" if value != value else struct.pack(">d", value).hex()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(" ", "microseconds") + (" " + value.tzname() if value.tzinfo else "")
    return value.hex() if isinstance(value, bytes) else str(value)


for line in sys.stdin:
    request = json.loads(line)
    scan = StaticTable.from_metadata(request["location"], request["properties"]).scan(row_filter=request["filter"])
    table = scan.to_arrow()
    rows = [" | ".join(f"{name}={spelled(value)}" for name, value in row.items()) for row in table.to_pylist()]
    print(json.dumps({"rows": rows, "files": len(list(scan.plan_files()))}), flush=True)
