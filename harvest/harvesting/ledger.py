"""Writes what the harvest of one store brings, each batch in one transaction with its checkpoint.

All but `prepare` runs on the desk's thread.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from harvest import intake
from harvest.bulk import batches, update, upsert
from harvest.harvesting.echoes import Echoes
from harvest.jobs.lease import Lease
from harvest.models import Change, Record, Repository, Retry, Sighting, Store
from harvest.oai.items import Item
from harvest.oai.listing import Batch
from harvest.oai.room import page_turn
from harvest.oai.seen import Seen, pack
from harvest.quality.cleaners import cleaner_for


@dataclass
class Snapshot:
    """Taken on the harvest's own thread, which goes on to the next page while this one is written."""

    checkpoint: dict[str, Any]
    job_fields: dict[str, Any]
    quirks: list[str]


class Page(NamedTuple):
    """A batch, cleaned and ready to be written."""

    serial: int
    keys: list[int]
    prepared: intake.Intake
    live: list[str]
    deleted: list[str]
    failures: dict[str, str]


class Ledger:
    def __init__(self, lease: Lease, store: Store) -> None:
        self.lease, self.store = lease, store
        self._cleaner = cleaner_for(store.repository)
        self._echoes = Echoes(store.repository)
        # Most stores have neither, and are spared two queries a page.
        self.has_retries = store.retries.exists()
        self.has_absences = store.absences.exists()

    def prepare(self, batch: Batch) -> Page:
        """For a batch that `is_new` to the store, any thread may do this."""
        storable, deleted, failures = _sorted_out(batch)
        with page_turn:
            prepared = intake.prepare(self.store, self._echoes.without(storable), self._cleaner, batch.is_new)
        live = [item.identifier for item in storable]
        return Page(batch.serial, batch.keys, prepared, live, deleted, failures | prepared.failures)

    def write(self, page: Page, snapshot: Snapshot) -> None:
        store, job = self.store, self.lease.job
        serial, keys, prepared, live, deleted, failures = page
        with self.lease.commit():
            kinds = prepared.write(job).kinds
            job.added += kinds[Change.Kind.ADDED] + kinds[Change.Kind.RESTORED]
            job.updated += kinds[Change.Kind.UPDATED] if store.is_primary else 0
            if keys or deleted:
                row = store.pk, snapshot.checkpoint.get("listing", 0), serial, pack(keys)
                upsert(
                    Sighting, "store_id listing serial packed deleted", [(*row, json.dumps(deleted) if deleted else "")]
                )
            self._update_retries(live + deleted, failures)
            if self.has_absences:
                for public_ids in batches(self.public_ids([*live, *failures])):
                    originals = store.originals.filter(record__public_id__in=public_ids).values_list("pk", flat=True)
                    store.absences.filter(original__in=list(originals)).delete()
            self.save(snapshot)

    def save(self, snapshot: Snapshot) -> None:
        """Call under `lease.commit()`."""
        repository = self.store.repository
        update(Store, {"checkpoint": snapshot.checkpoint}, id=self.store.pk)
        for name, value in snapshot.job_fields.items():
            setattr(self.lease.job, name, value)
        if snapshot.quirks != repository.quirks:
            repository.quirks = snapshot.quirks
            Repository.objects.filter(pk=repository.pk).update(quirks=snapshot.quirks)

    def seen(self, **which: int) -> Seen:
        return Seen(b"".join(self.store.sightings.filter(**which).values_list("packed", flat=True)))

    def announced(self) -> Iterator[list[str]]:
        """The identifiers announced as deleted so far, by the page."""
        pages = self.store.sightings.exclude(deleted="")
        for some in batches(list(pages.values_list("pk", flat=True)), 20):
            yield [
                name
                for page in pages.filter(pk__in=some).values_list("deleted", flat=True)
                for name in json.loads(page)
            ]

    def _update_retries(self, settled: list[str], failures: dict[str, str]) -> None:
        if self.has_retries:
            for public_ids in batches(self.public_ids(settled)):
                self.store.retries.filter(public_id__in=public_ids).delete()
        if failures:
            self.has_retries = True
            now = connection.ops.adapt_datetimefield_value(timezone.now())
            rows = zip(self.public_ids(list(failures)), failures, failures.values(), strict=True)
            columns = "store_id public_id oai_identifier problem tried_at"
            upsert(Retry, columns, [(self.store.pk, *row, now) for row in rows], key="store_id public_id")

    def public_ids(self, identifiers: list[str]) -> list[str]:
        return [Record.public_id_for(self.store.repository.slug, identifier) for identifier in identifiers]


def _sorted_out(batch: Batch) -> tuple[list[Item], list[str], dict[str, str]]:
    storable, deleted, failures = [], [], dict(batch.failures)
    for item in batch.items:
        if not item.identifier:
            continue
        if item.is_deleted:
            deleted.append(item.identifier)
        elif item.metadata is None:
            failures[item.identifier] = "It is listed as live, but comes without metadata."
        else:
            storable.append(item)
    return storable, deleted, failures
