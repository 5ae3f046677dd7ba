"""Counts the values that cleaning did not understand, by following the change log."""

import time

from django.db import transaction

from harvest.bulk import upsert
from harvest.metadata.description import Description
from harvest.models import LogPosition, Record
from harvest.quality.models import UnmappedValue

FOLLOWER = "unmapped values"
BATCH = 2000
SECONDS_A_TICK = 20


def tick() -> None:
    """The values are counted each minute, so that a look has little left to count."""
    catch_up(SECONDS_A_TICK)


def catch_up(seconds: float) -> bool:
    """False if there is more to count than fits in that time. The next call goes on from there."""
    deadline = time.monotonic() + seconds
    while _count_batch():
        if time.monotonic() > deadline:
            return False
    return True


def _count_batch() -> bool:
    position = LogPosition.objects.get_or_create(follower=FOLLOWER)[0].number
    changed = Record.objects.filter(last_change__gt=position).order_by("last_change")
    records = list(changed.values_list("last_change", "pk", "repository_id", "encoded")[:BATCH])
    if not records:
        return False
    rows = [
        (pk, repository, *entry.split(":", 1))
        for _, pk, repository, encoded in records
        if b'"unmapped":' in bytes(encoded)
        for entry in Description.decode(encoded).unmapped
    ]
    with transaction.atomic():
        # Of two requests that count the same batch, one writes it.
        if LogPosition.objects.filter(follower=FOLLOWER, number=position).update(number=records[-1][0]):
            UnmappedValue.objects.filter(record_id__in=[record[1] for record in records]).delete()
            upsert(UnmappedValue, "record_id repository_id field value", rows)
    return True
