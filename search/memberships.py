"""Keeps the stored members of each collection in step with its query. The indexer calls it after each commit."""

from django.db import transaction

from harvest.bulk import batches, upsert
from harvest.models import Change, LogHead, Record
from search.index.reader import Snapshot, snapshot
from search.models import Collection, Membership
from search.query.parser import saved_query
from search.query.tree import Node, Value, all_of
from search.renewal import renew
from search.works.copies import affected, fits

BATCH = 1000


def settle() -> bool:
    """Does one batch of the work, and says whether that was all."""
    if orphans := list(Membership.objects.filter(collection=None).values_list("pk", "record")[:BATCH]):
        with transaction.atomic():
            renew([record for _, record in orphans], Change.Cause.COLLECTION)
            Membership.objects.filter(pk__in=[pk for pk, _ in orphans]).delete()
        return False
    if not (collections := list(Collection.objects.all())):
        return True
    index = snapshot()
    for collection in collections:
        if collection.query != collection.settled_query:
            collection.position = 0
    behind = [each for each in collections if each.position < index.position or each.query != each.settled_query]
    if behind:
        # The one nearest to the head goes first, so that a new collection does not hold up the others.
        _advance(max(behind, key=lambda collection: collection.position), index)
    return not behind


def unsettle() -> None:
    """Has every collection gone through again, since a new index may read a query differently."""
    Collection.objects.update(position=0)


def _advance(collection: Collection, index: Snapshot) -> None:
    # A record that changed after the index's last commit is passed over, and met again further down the log.
    changed = Record.objects.filter(last_change__gt=collection.position, last_change__lte=index.position)
    changes = dict(changed.order_by("last_change").values_list("pk", "last_change")[:BATCH])
    position = max(changes.values()) if len(changes) == BATCH else index.position
    query, matches, members = saved_query(collection.query), set[int](), set[int]()
    for ids in batches(list({*changes, *affected(list(changes), collection.position, position)}), BATCH):
        indexed = Record.objects.live().filter(pk__in=ids, last_change__lte=index.position)
        works = dict(indexed.exclude(as_copy__regrouped__gt=index.position).values_list("pk", "as_copy__work"))
        matches |= _matching(query, works, index)
        members.update(
            collection.memberships.filter(record__in=works, is_current=True).values_list("record", flat=True)
        )
    with transaction.atomic():
        LogHead.lock()
        unedited = Collection.objects.filter(pk=collection.pk, query=collection.query)
        if unedited.update(position=position, settled_query=collection.query):
            moved = sorted(matches ^ members)
            rows = [(collection.pk, record, record in matches) for record in moved]
            upsert(Membership, "collection_id record_id is_current", rows, key="collection_id record_id")
            renew(moved, Change.Cause.COLLECTION)


def _matching(query: Node, works: dict[int, int | None], index: Snapshot) -> set[int]:
    """The copies of a matching work are members, but a closed one is not in a collection of what is open."""
    ids = tuple({work or record for record, work in works.items()})
    found = set(index.hits(all_of([query, Value("id", ids)]), BATCH, sort="id").ids)
    copies = Record.objects.filter(pk__in=[record for record, work in works.items() if work in found])
    alone = {record for record, work in works.items() if not work and record in found}
    return alone | {copy.pk for copy in copies.prefetch_related("repository") if fits(query, copy) is not False}
