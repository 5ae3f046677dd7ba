"""Takes harvested records into a store, and the primary store's through cleaning into records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from lxml import etree
from xxhash import xxh3_64_intdigest

from harvest.bulk import select_in, upsert
from harvest.compression import compress_all
from harvest.metadata import Cleaner
from harvest.metadata.description import Description
from harvest.models import Change, Job, Original, Record, Repository, Store
from harvest.oai.items import Item
from harvest.oai.xml import parse_element
from harvest.records import Edit, Written, cleaned, write_records

NOTHING = Description().encode()
# libxml2 refuses a longer text node in any case.
MAX_RECORD_BYTES = 10_000_000


@dataclass
class Intake:
    """One page's worth of work, prepared before the write lock is taken."""

    store: Store
    edits: list[Edit] = field(default_factory=list)
    originals: list[tuple[Any, ...]] = field(default_factory=list)
    record_ids: dict[str, int] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # by OAI identifier

    _compressed: list[bytes] = field(default_factory=list)

    def compress(self) -> list[bytes]:
        if self.originals and not self._compressed:
            self._compressed = compress_all([row[-1] for row in self.originals])
        return self._compressed

    def write(self, job: Job | None = None) -> Written:
        """Call inside a transaction."""
        cause = Change.Cause.HARVEST if self.store.is_primary else Change.Cause.OTHER_FORMAT
        written = write_records(self.store.repository, self.edits, cause, job)
        ids = self.record_ids | written.ids
        if self.record_ids:  # they may have been erased since we looked
            erased = Record.objects.filter(pk__in=self.record_ids.values(), status=Record.Status.ERASED)
            written.erased.update(erased.values_list("public_id", flat=True))
        upsert(
            Original,
            "record_id store_id is_deleted digest header_digest datestamp sets about compressed",
            [
                (ids[row[0]], self.store.pk, False, *row[1:-1], xml)
                for row, xml in zip(self.originals, self.compress(), strict=True)
                if row[0] not in written.erased
            ],
            key="record_id store_id",
        )
        return written


def prepare(store: Store, items: Iterable[Item], cleaner: Cleaner, are_new: bool = False) -> Intake:
    """`items` are live and have metadata. One that the store already holds costs a hash and no more.

    If the caller knows that they `are_new` to the store, the database is not asked.
    """
    slug = store.repository.slug
    by_id = {Record.public_id_for(slug, item.identifier): item for item in items}
    held = {
        row[0]: row[1:]
        for row in select_in(
            "SELECT r.public_id, r.id, o.digest, o.header_digest FROM harvest_record r JOIN harvest_original o "
            "ON o.record_id = r.id AND o.store_id = %s AND NOT o.is_deleted WHERE r.public_id IN",
            [] if are_new else list(by_id),
            store.pk,
        )
    }
    intake = Intake(store)
    originals, to_clean = {}, []
    for (public_id, item), xml in zip(by_id.items(), [item.serialise() for item in by_id.values()], strict=True):
        identifier, datestamp, set_specs, _, metadata, about = item
        if len(xml) + len(about) > MAX_RECORD_BYTES:
            intake.failures[identifier] = f"It is larger than the limit of {MAX_RECORD_BYTES:,} bytes for a record."
            continue
        record_id, old_digest, old_header_digest = held.get(public_id, (None, None, None))
        sets = "\n".join(set_specs)
        # Halved to fit a signed column.
        digest = xxh3_64_intdigest(xml) >> 1
        header_digest = xxh3_64_intdigest(f"{datestamp} {sets} {about}".encode()) >> 1
        if digest == old_digest:
            if header_digest == old_header_digest:
                continue
            intake.record_ids[public_id] = record_id
        elif store.is_primary and metadata is not None:
            to_clean.append((public_id, item, metadata))
        else:
            intake.edits.append(Edit(public_id, identifier))
        originals[public_id] = public_id, digest, header_digest, datestamp, sets, about, xml
    for (public_id, item, _), edit in zip(to_clean, _edits(cleaner, to_clean), strict=True):
        if isinstance(edit, Edit) and public_id in held and edit.encoded == NOTHING:
            edit = "Its metadata is now empty or unreadable, so the old copy is kept."
        if isinstance(edit, Edit):
            intake.edits.append(edit)
        else:
            intake.failures[item.identifier] = edit
            del originals[public_id]
    intake.originals = list(originals.values())
    return intake


def _edits(cleaner: Cleaner, records: list[tuple[str, Item, etree._Element]]) -> Sequence[Edit | str]:
    """One record that trips the cleaning must not cost its page. In its place comes the reason."""
    try:
        results = zip(cleaner([root for _, _, root in records]), records, strict=True)
        return [cleaned(result, public_id, item.identifier, item.datestamp) for result, (public_id, item, _) in results]
    except Exception as error:
        if len(records) == 1:
            return [f"Cleaning failed: {error!r}"]
        return [edit for record in records for edit in _edits(cleaner, [record])]


def edits_from_originals(repository: Repository, record_ids: Sequence[int], cleaner: Cleaner) -> list[Edit]:
    """What the primary store and `cleaner` make of these records. Pass them to `write_records`."""
    originals = Original.objects.filter(record__in=record_ids, store=repository.primary_store)
    held = list(originals.select_related("record").defer("record__encoded"))
    results = iter(cleaner(parse_element(original.xml) for original in held if not original.is_deleted))
    edits = []
    for original in held:
        names = original.record.public_id, original.record.oai_identifier
        edits.append(
            Edit(*names, Record.Status.DELETED.value) if original.is_deleted else cleaned(next(results), *names)
        )
    return edits
