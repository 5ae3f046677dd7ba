"""What the database that a restore replaces can still tell: which records were published, and which taken down."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from harvest.models import Change, Record, Repository, Store
from harvest.quality.takedowns import take_down
from harvest.records import TAKEN_DOWN, Edit, write_records
from publish.models import Identity
from sp_portal.operations.archive import Backup
from sp_portal.operations.tables import tables_after

Row = dict[str, Any]


def make_up_for(replaced: Backup) -> None:
    """Gives a tombstone to each published record that the backup lacks, and repeats later take-downs.

    A record that its repository still offers comes back with the next harvest.
    """
    tables = {table.name: table for table in tables_after(replaced.migrations)}

    def pages(name: str) -> Iterator[list[Row]]:
        columns = tables[name].columns
        for batch in replaced.batches(tables[name]):
            yield [dict(zip(columns, row, strict=True)) for row in msgspec.msgpack.decode(batch)]

    if next(pages("publish_identity"))[0]["namespace"] != Identity.objects.get().namespace:
        return  # another portal, with other harvesters
    holders = {row["id"]: row for page in pages("harvest_repository") for row in page}
    stores = {row["repository_id"]: row for page in pages("harvest_store") for row in page if row["is_primary"]}
    for page in pages("harvest_record"):
        held = Record.objects.filter(public_id__in=[row["public_id"] for row in page])
        known = {name: state for name, *state in held.values_list("public_id", "was_live", "status")}
        owed = defaultdict(list)
        for row in page:
            was_live, status = known.get(row["public_id"], (False, None))
            if row["was_live"] > was_live or (row["status"] in TAKEN_DOWN and status not in (row["status"], "erased")):
                owed[row["repository_id"]].append(row)
        for holder, rows in owed.items():
            _bury(_repository(holders[holder], stores[holder]), rows, known)


def _repository(row: Row, store: Row) -> Repository:
    """One that was registered after the backup comes back paused, since its settings do not."""
    repository, is_new = Repository.objects.get_or_create(
        slug=row["slug"],
        defaults={name: row[name] for name in ("name", "base_url", "granularity", "is_private")}
        | {"sets": msgspec.json.decode(row["sets"]), "status": Repository.Status.PAUSED},
    )
    if is_new:
        described = {name: store[name] for name in ("prefix", "namespace", "schema", "is_primary")}
        Store.objects.create(repository=repository, **described)
    return repository


def _bury(repository: Repository, rows: list[Row], known: dict[str, Any]) -> None:
    gone = Record.Status.DELETED.value
    edits = [Edit(row["public_id"], row["oai_identifier"], None if row["public_id"] in known else gone) for row in rows]
    ids = write_records(repository, edits, Change.Cause.RESTORE).ids
    Record.objects.filter(pk__in=[ids[row["public_id"]] for row in rows if row["was_live"]]).update(was_live=True)
    for row in rows:
        if row["status"] in TAKEN_DOWN:
            record = Record.objects.get(pk=ids[row["public_id"]])
            take_down(record, "Taken down after the backup.", erase=row["status"] == Record.Status.ERASED)
