"""Tells SQLite's query planner what our large tables will look like.

With no statistics it takes `store_id = ?` to match ten rows, and so walks a whole store to find one page of
records. Measured ones would be wrong during a first harvest. See "Fixed results of ANALYZE" in SQLite's manual.
"""

from typing import Any

from django.db import connections

TABLES = "harvest_record", "harvest_original", "harvest_change", "harvest_absence", "harvest_retry"
ROWS = 1_000_000
ROWS_A_VALUE = {"repository_id": 100_000, "store_id": 100_000, "removal_id": 10_000}


def describe_tables(using: str, **_: Any) -> None:
    connection = connections[using]
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_schema")  # makes the table of statistics
        for table in TABLES:
            cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
            for index, is_partial in cursor.execute(
                "SELECT name, partial FROM pragma_index_list(%s)", [table]
            ).fetchall():
                columns = cursor.execute("SELECT name FROM pragma_index_info(%s)", [index]).fetchall()
                estimates = [ROWS // 100 if is_partial else ROWS]
                for (column,) in columns:
                    estimates.append(min(estimates[-1], ROWS_A_VALUE.get(column, 1)))
                cursor.execute(
                    "INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, index, " ".join(map(str, estimates))]
                )
        cursor.execute("ANALYZE sqlite_schema")  # and now reads it
