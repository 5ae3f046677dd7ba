"""Records as raw rows, in the order of our datestamps."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db import connection

from harvest.models import LogHead


class Condition(NamedTuple):
    """SQL on a record `r`."""

    sql: str
    parameters: Sequence[Any] = ()


class Row(NamedTuple):
    id: int
    last_change: int
    public_id: str
    repository_id: int
    oai_identifier: str
    is_live: bool
    source_datestamp: str
    collected_at: datetime
    changed_at: datetime
    encoded: bytes
    # Of the original that the format is made from.
    is_deleted: bool | None
    about: str | None
    datestamp: str | None
    compressed: bytes | None


def read_rows(original: tuple[str, str] | None, conditions: Sequence[Condition], limit: int) -> list[Row]:
    """Records that are or were live. `original` is the prefix and namespace of a format that is served as stored.

    One statement reads a record with its original, so that a take-down cannot fall between the two.
    """
    if original:
        store, columns = "s.prefix = %s AND s.namespace = %s", "o.datestamp, o.compressed"
        # "+ 0" keeps the planner on the index of changes; by repository it would sort for every page.
        offered = Condition(
            f"r.repository_id + 0 IN (SELECT s.repository_id FROM harvest_store s WHERE {store})", original
        )
        # An erased record has lost its originals but is still owed a tombstone.
        conditions = [*conditions, offered, Condition("o.id IS NOT NULL OR r.status <> 'live'")]
    else:
        store, columns = "s.is_primary", "NULL, NULL"
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT r.id, r.last_change, r.public_id, r.repository_id, r.oai_identifier, r.status = 'live', "
            f"r.source_datestamp, r.collected_at, r.changed_at, r.encoded, o.is_deleted, o.about, {columns} "
            "FROM harvest_record r LEFT JOIN harvest_original o ON o.record_id = r.id AND o.store_id = "
            f"(SELECT s.id FROM harvest_store s WHERE s.repository_id = r.repository_id AND {store}) "
            f"WHERE r.was_live{''.join(f' AND ({condition.sql})' for condition in conditions)} "
            "ORDER BY r.last_change LIMIT %s",
            [*(original or ()), *(value for condition in conditions for value in condition.parameters), limit],
        )
        return list(map(Row._make, cursor.fetchall()))


def first_change(is_late: Callable[[datetime], bool]) -> tuple[int, bool]:
    """The lowest change number from which on every datestamp `is_late`, and whether the log has reached it.

    Datestamps rise with change numbers, so they need no index of their own.
    """
    head = LogHead.current()
    with connection.cursor() as cursor:

        def all_late(number: int) -> bool:
            cursor.execute(
                "SELECT changed_at FROM harvest_record WHERE last_change >= %s ORDER BY last_change LIMIT 1", [number]
            )
            row = cursor.fetchone()
            return row is None or is_late(row[0].replace(tzinfo=UTC))

        number = bisect_left(range(head + 1), True, key=all_late)
    return number, number <= head
