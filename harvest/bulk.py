"""Rows by the page. The ORM spends more on one model instance than a whole record may cost."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, models

# SQLite takes 32,766 parameters in a statement.
ROWS_A_STATEMENT = 500
_PLAINER: dict[type, type] = {bool: int, bytes: bytearray}


def upsert(model: type[models.Model], columns: str, rows: Sequence[tuple[Any, ...]], key: str = "") -> None:
    """Inserts rows of the space-separated `columns`; a row whose `key` columns exist is replaced."""
    names = columns.split()
    placeholder = _placeholders(len(names))
    conflict = ""
    if key:
        updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in key.split())
        conflict = f"ON CONFLICT ({', '.join(key.split())}) DO UPDATE SET {updates}"
    with connection.cursor() as cursor:
        for batch in batches(rows):
            # One statement, not executemany: that would win back the GIL, or cross the network, for each row.
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) "
                f"VALUES {','.join([placeholder] * len(batch))} {conflict}",
                _parameters(batch),
            )


def update(model: type[models.Model], values: dict[str, Any], **where: Any) -> int:
    """Like `filter(**where).update(**values)` on plain fields, without building a query for every page."""
    fields: dict[str, Any] = {name: model._meta.get_field(name) for name in values}
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {', '.join(f'{field.column} = %s' for field in fields.values())} "
            f"WHERE {' AND '.join(f'{name} = %s' for name in where)}",
            [*(fields[name].get_db_prep_save(value, database) for name, value in values.items()), *where.values()],
        )
        return cursor.rowcount


def select_in(sql: str, values: Sequence[Any], *leading: Any) -> list[tuple[Any, ...]]:
    """Runs `sql`, which ends in `IN`, for all `values`. `leading` are its other parameters."""
    rows: list[tuple[Any, ...]] = []
    for batch in batches(values):
        with connection.cursor() as cursor:
            cursor.execute(f"{sql} {_placeholders(len(batch))}", [*leading, *batch])
            rows += cursor.fetchall()
    return rows


def _parameters(rows: Sequence[tuple[Any, ...]]) -> list[Any]:
    parameters, width = list(chain.from_iterable(rows)), len(rows[0])
    if connection.vendor == "sqlite":
        # For a bool or bytes, the driver searches in vain for an adapter, at twenty times the cost of an int.
        for column, value in enumerate(rows[0]):
            if (plain := _PLAINER.get(type(value))) and None not in (values := parameters[column::width]):
                parameters[column::width] = map(plain, values)
    return parameters


def _placeholders(count: int) -> str:
    # Django would turn each %s into SQLite's own mark by a regular expression. Its query log needs them.
    return f"({','.join(['?' if connection.vendor == 'sqlite' and not connection.queries_logged else '%s'] * count)})"


def batches(values: Sequence[Any], size: int = ROWS_A_STATEMENT) -> list[Sequence[Any]]:
    return [values[start : start + size] for start in range(0, len(values), size)]
