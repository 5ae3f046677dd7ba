"""Compares stores, records, the change log and the index. Each examination yields what is wrong, in words."""

from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import groupby, islice
from typing import Any

import msgspec
import zstandard
from django.db import connection, transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from xxhash import xxh3_64_intdigest

from harvest.compression import decompress
from harvest.metadata.description import Description
from harvest.models import Job, LogHead, LogPosition, Original, Record, Repository
from harvest.quality.requests import RECLEAN
from search.index import status
from search.works.copies import first_copies

PAGE = 500
REHARVEST = "Take it down with erasure and put it back, so that it is harvested anew; or restore a backup."
RECLEANING = "Run `reclean`."


def examine_file() -> Iterator[str]:
    """PostgreSQL looks after its own pages and foreign keys."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        if (verdict := cursor.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            yield f"The database's file is damaged ({verdict}). Restore a backup."
        elif orphan := cursor.execute("SELECT * FROM pragma_foreign_key_check LIMIT 1").fetchone():
            yield f"A row of {orphan[0]} refers to one that {orphan[2]} lacks. Restore a backup."


def examine_stores() -> Iterator[str]:
    originals = Original.objects.values_list("record_id", "digest", "compressed")
    damaged = (record for record, digest, data in originals.iterator(PAGE) if not _is_whole(bytes(data), digest))
    yield from _tell(damaged, "Originals that do not match their checksum", REHARVEST)
    kept = Original.objects.filter(record__status=Record.Status.ERASED).values_list("record", flat=True)
    yield from _tell(kept.iterator(PAGE), "Erased records that still have an original", "Erase them again.")


def _is_whole(compressed: bytes, digest: int) -> bool:
    try:
        return xxh3_64_intdigest(decompress(compressed)) >> 1 == digest
    except (zstandard.ZstdError, MemoryError):
        return False


def examine_records() -> Iterator[str]:
    live = Record.objects.live()
    unreadable = (pk for pk, data in live.values_list("pk", "encoded").iterator(PAGE) if not _is_readable(bytes(data)))
    yield from _tell(unreadable, "Records that cannot be read", RECLEANING)
    hidden = Record.objects.exclude(status=Record.Status.LIVE)
    leaking = hidden.alias(size=Length("encoded")).filter(size__gt=0)
    yield from _tell(_ids(leaking), "Withdrawn records that still hold a description", "Restore a backup.")

    # After a change of the primary format, the two differ until re-cleaning has been through.
    is_settled = ~Q(repository__in=Job.objects.open().filter(kind=RECLEAN).values("repository"))
    offered = Exists(Original.objects.filter(record=OuterRef("pk"), store__is_primary=True, is_deleted=False))
    yield from _tell(
        _ids(live.filter(is_settled, ~offered)), "Live records that have no original", "Run `harvest --full`."
    )
    unpublished = hidden.filter(is_settled, offered, status__in=[Record.Status.DELETED, Record.Status.UNLISTED])
    yield from _tell(_ids(unpublished), "Originals that have no live record", RECLEANING)


def _is_readable(encoded: bytes) -> bool:
    try:
        Description.decode(encoded)
    except (msgspec.DecodeError, UnicodeError):
        return False
    return True


def examine_log() -> Iterator[str]:
    head = LogHead.current()
    if Record.objects.aggregate(newest=Max("last_change", default=0))["newest"] > head:
        yield "Records have changes beyond the end of the change log. Restore a backup."
    for follower in LogPosition.objects.filter(number__gt=head):
        yield f"The follower “{follower}” is beyond the end of the change log. Restore a backup."


def miscounted() -> list[Repository]:
    counted = Repository.objects.annotate(live=Count("records", filter=Q(records__status=Record.Status.LIVE)))
    return list(counted.exclude(record_count=F("live")))


@transaction.atomic
def recount(repository: Repository) -> None:
    LogHead.lock()
    Repository.objects.filter(pk=repository.pk).update(record_count=repository.records.live().count())


def examine_index() -> Iterator[str]:
    """Records that change meanwhile are left out, so a harvest may go on."""
    index = status.read()
    if index.position is None or not index.is_current:
        yield "There is no index for this database and version."
        return
    if not status.is_intact():
        yield "The index is damaged."
        return
    held = ((pk, "held") for pk in status.held_ids())
    expected = ((pk, "expected") for pk in _ids(first_copies().order_by("pk")))
    differing = (
        pk
        for pk, entries in groupby(merge(held, expected), lambda entry: entry[0])
        if sorted(side for _, side in entries) != ["expected", "held"]
    )
    yield from _tell(_unchanged(differing, index.position), "Works that the index lacks, repeats or should not hold")


def _unchanged(ids: Iterator[int], position: int) -> Iterator[int]:
    while some := list(islice(ids, PAGE)):
        # A record that has not changed itself may still have become, or ceased to be, its work's first copy.
        is_newer = Q(last_change__gt=position) | Q(as_copy__regrouped__gt=position)
        changed = set(_ids(Record.objects.filter(is_newer, pk__in=some)))
        yield from (pk for pk in some if pk not in changed)


def _ids(records: QuerySet[Any]) -> Iterator[int]:
    return records.values_list("pk", flat=True).iterator(10 * PAGE)


def _tell(record_ids: Iterable[int], what: str, advice: str = "") -> Iterator[str]:
    ids = iter(record_ids)
    if (first := next(ids, None)) is not None:
        count = 1 + sum(1 for _ in ids)
        example = Record.objects.filter(pk=first).values_list("public_id", flat=True).first() or f"number {first}"
        yield f"{what}: {count:,}, such as {example}. {advice}".strip()


EXAMINATIONS: dict[str, Callable[[], Iterator[str]]] = {
    "database": examine_file,
    "stores": examine_stores,
    "records": examine_records,
    "change log": examine_log,
}
