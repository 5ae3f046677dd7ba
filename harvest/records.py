"""The one way in which records change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from harvest.bulk import select_in, update, upsert
from harvest.metadata.description import Description, Dropped
from harvest.models import Change, Job, LogHead, Record, Repository

LIVE, UNLISTED = Record.Status.LIVE.value, Record.Status.UNLISTED.value
TAKEN_DOWN = (Record.Status.DOWN.value, Record.Status.ERASED.value)
ADDED, UPDATED, REMOVED, RESTORED, HIDDEN = Change.Kind.values
STAFF_DECISIONS = (Change.Cause.TAKE_DOWN, Change.Cause.PUT_BACK)


class Edit(NamedTuple):
    """What a record is to become. With no `status` it stays as it is and only gets a new datestamp."""

    public_id: str
    oai_identifier: str
    status: str | None = None
    encoded: bytes = b""
    source_datestamp: str | None = None  # given when the original is new, which also renews `collected_at`
    note: str = ""


@dataclass
class Written:
    ids: dict[str, int] = field(default_factory=dict)  # by public id, for every edit
    erased: set[str] = field(default_factory=set)  # public ids whose originals must not be stored
    kinds: Counter[str] = field(default_factory=Counter)  # by Change.Kind


def cleaned(result: Description | Dropped, public_id: str, oai_identifier: str, datestamp: str | None = None) -> Edit:
    if isinstance(result, Dropped):
        return Edit(public_id, oai_identifier, Record.Status.DROPPED.value, b"", datestamp, result.reason)
    return Edit(public_id, oai_identifier, LIVE, result.encode(), datestamp)


def write_records(
    repository: Repository, edits: Sequence[Edit], cause: Change.Cause, job: Job | None = None
) -> Written:
    """Applies edits to distinct records of one repository and logs them, in one transaction.

    An edit that changes nothing is not logged. A record that was taken down stays down, unless
    the cause is a take-down or its reversal. Callers keep `edits` to about a page.
    """
    written = Written()
    if not edits:
        return written
    with transaction.atomic(savepoint=False):
        head = LogHead.locked()
        head.at = max(filter(None, [timezone.now(), head.at]))
        now = connection.ops.adapt_datetimefield_value(head.at)
        held = {
            row[0]: row[1:]
            for row in select_in(
                "SELECT public_id, id, status, was_live, last_change > id, source_datestamp, collected_at, encoded "
                "FROM harvest_record WHERE public_id IN",
                [edit.public_id for edit in edits],
            )
        }
        unknown = (None, UNLISTED, False, False, "", now, b"")
        records, changes = [], []
        number, reason, job_id = head.number, cause.value, job and job.pk
        for public_id, identifier, status, encoded, datestamp, note in edits:
            pk, before, was_live, has_changed, old_datestamp, collected, old_encoded = held.get(public_id, unknown)
            written.ids[public_id] = pk = pk or number + 1
            if before in TAKEN_DOWN and cause not in STAFF_DECISIONS:
                if before == Record.Status.ERASED:
                    written.erased.add(public_id)
                continue
            if status is None:
                status, encoded = before, bytes(old_encoded)
            elif datestamp is None and status == before and encoded == bytes(old_encoded):
                continue
            if datestamp is None:
                datestamp = old_datestamp
            else:
                collected = now
            number += 1
            if status == LIVE:
                # A tombstone that a restore made was never live in this log, so alerts must see it arrive.
                kind = UPDATED if before == LIVE else RESTORED if was_live and has_changed else ADDED
            else:
                kind, encoded = REMOVED if before == LIVE else HIDDEN, b""
            was_live = bool(was_live) or status == LIVE
            records.append(
                (pk, public_id, repository.pk, identifier, status, was_live, datestamp, collected, now, number, encoded)
            )  # fmt: skip
            changes.append((number, pk, kind, reason, note, now, job_id))
        upsert(
            Record,
            "id public_id repository_id oai_identifier status was_live source_datestamp collected_at "
            "changed_at last_change encoded",
            records,
            key="id",
        )
        upsert(Change, "id record_id kind cause note at job_id", changes)
        written.kinds.update(change[2] for change in changes)
        if changes:
            update(LogHead, {"number": number, "at": head.at}, id=head.pk)
        if growth := written.kinds[ADDED] + written.kinds[RESTORED] - written.kinds[REMOVED]:
            with connection.cursor() as cursor:
                sql = "UPDATE harvest_repository SET record_count = record_count + %s WHERE id = %s"
                cursor.execute(sql, [growth, repository.pk])
    return written
