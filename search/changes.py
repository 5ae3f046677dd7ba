"""Records as the followers of the change log read them: by the batch, and without model instances."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from django.db import connection

from harvest.bulk import select_in
from harvest.metadata.description import Description

_SELECT = (
    "SELECT r.last_change, r.id, (SELECT slug FROM harvest_repository WHERE id = r.repository_id), r.encoded"
    " FROM harvest_record r"
)

logger = logging.getLogger(__name__)


class Changed(msgspec.Struct, gc=False):
    number: int  # of its last change
    id: int
    repository: str
    encoded: bytes
    about: Description | None  # None unless it is live


def changed_records(after: int, most: int, until: int = 2**62) -> list[Changed]:
    """The first of the records whose last change lies in this stretch of the log."""
    with connection.cursor() as cursor:
        sql = f"{_SELECT} WHERE r.last_change > %s AND r.last_change <= %s ORDER BY r.last_change LIMIT %s"
        cursor.execute(sql, [after, until, most])
        return _decoded(cursor.fetchall())


def records_by_id(ids: Sequence[int]) -> list[Changed]:
    return _decoded(select_in(f"{_SELECT} WHERE r.id IN", ids))


def _decoded(rows: Iterable[tuple[Any, ...]]) -> list[Changed]:
    found = []
    for number, pk, slug, encoded in rows:
        try:
            about = Description.decode(encoded) if encoded else None
        except msgspec.DecodeError as error:  # one damaged row must not hold up all the others
            logger.error("Record %s cannot be read, and is left out of the index: %s", pk, error)
            about = None
        found.append(Changed(number, pk, slug, bytes(encoded), about))
    return found
