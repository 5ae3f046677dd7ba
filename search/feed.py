"""Turns the change log into what an index must delete and add, whatever its engine."""

import logging
from typing import Any, NamedTuple

import msgspec
from django.db import connection

from harvest.models import Record
from search.documents import document

BATCH = 250

logger = logging.getLogger(__name__)


class Batch(NamedTuple):
    outdated: list[int]  # ids to delete, before the documents are added
    documents: list[dict[str, Any]]
    position: int
    has_more: bool


def next_batch(position: int, known_until: int, head: int) -> Batch:
    """The changes after `position`. The index holds nothing logged after `known_until`."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT r.last_change, r.id, r.status, r.encoded,"
            " (SELECT slug FROM harvest_repository WHERE id = r.repository_id)"
            " FROM harvest_record r WHERE r.last_change > %s ORDER BY r.last_change LIMIT %s",
            [position, BATCH],
        )
        rows = cursor.fetchall()
    outdated, documents, live = [], [], Record.Status.LIVE.value
    for _, record_id, status, encoded, slug in rows:
        # A record's id is the number of its first change.
        if record_id <= known_until:
            outdated.append(record_id)
        if status == live:
            try:
                documents.append(document(record_id, slug, bytes(encoded)))
            except msgspec.DecodeError as error:  # one damaged row must not hold up all the others
                logger.error("Record %s cannot be read, and is left out of the index: %s", record_id, error)
    last = rows[-1][0] if rows else 0
    has_more = len(rows) == BATCH
    return Batch(outdated, documents, last if has_more else max(head, last), has_more)
