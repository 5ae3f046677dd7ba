"""Keeps the stored members of each collection in step with its query. The indexer calls it after each commit."""

from django.db import transaction

from harvest.bulk import upsert
from harvest.models import Change, LogHead, Record
from search.index.reader import Snapshot, snapshot
from search.models import Collection, Membership
from search.query.parser import saved_query
from search.query.tree import Value, all_of
from search.renewal import renew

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
    changed = Record.objects.live().filter(last_change__gt=collection.position, last_change__lte=index.position)
    changes = dict(changed.order_by("last_change").values_list("pk", "last_change")[:BATCH])
    position = max(changes.values()) if len(changes) == BATCH else index.position
    matches = set(
        index.hits(all_of([saved_query(collection.query), Value("id", tuple(changes))]), BATCH, sort="id").ids
    )
    members = set(collection.memberships.filter(record__in=changes, is_current=True).values_list("record", flat=True))
    with transaction.atomic():
        LogHead.lock()
        unedited = Collection.objects.filter(pk=collection.pk, query=collection.query)
        if unedited.update(position=position, settled_query=collection.query):
            moved = sorted(matches ^ members)
            rows = [(collection.pk, record, record in matches) for record in moved]
            upsert(Membership, "collection_id record_id is_current", rows, key="collection_id record_id")
            renew(moved, Change.Cause.COLLECTION)
