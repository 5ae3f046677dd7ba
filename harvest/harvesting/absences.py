"""The bookkeeping of records that seem to be gone: noting, holding and removing them."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from harvest.bulk import ROWS_A_STATEMENT, batches, select_in, upsert
from harvest.models import Absence, Change, Event, Job, Original, Record, Removal, Repository, Store
from harvest.notices.events import announce, close_incident
from harvest.oai.seen import Seen, key_of
from harvest.records import Edit, write_records

# A week's removals are held once they pass both of these.
HOLD_RECORDS = 10
HOLD_SHARE = 0.1
HOLD_PERIOD = timedelta(days=7)
SCAN_ROWS = 5000


def note_announced(store: Store, pages: Iterable[list[str]]) -> None:
    for identifiers in pages:
        found = select_in(
            "SELECT o.id FROM harvest_record r JOIN harvest_original o "
            "ON o.record_id = r.id AND o.store_id = %s AND NOT o.is_deleted WHERE r.public_id IN",
            [Record.public_id_for(store.repository.slug, identifier) for identifier in identifiers],
            store.pk,
        )
        ids = [pk for (pk,) in found]
        for some in batches(ids):
            # An operator who kept it through a silence has not thereby overruled an announcement.
            kept = Removal.Status.REJECTED, Removal.Status.UNDONE
            Absence.objects.filter(original__in=some, cause=Change.Cause.MISSING, removal__status__in=kept).delete()
        _note(store, ids, Change.Cause.ANNOUNCED)


def note_missing(store: Store, had: Seen, after: int) -> int:
    """Compares the next originals with a complete list. Returns where to go on, or 0 at the end."""
    live = (
        store.originals.filter(is_deleted=False, pk__gt=after).exclude(record__status=Record.Status.DOWN).order_by("pk")
    )
    rows = list(live.values_list("pk", "record__oai_identifier")[:SCAN_ROWS])
    by_key = {key_of(identifier): pk for pk, identifier in rows}
    _note(store, [by_key[key] for key in had.unseen(list(by_key))], Change.Cause.MISSING)
    return rows[-1][0] if len(rows) == SCAN_ROWS else 0


def _note(store: Store, original_ids: list[int], cause: Change.Cause) -> None:
    for some in batches(original_ids):
        # One that is already held, or that an operator chose to keep, stays as it is.
        known = set(Absence.objects.filter(original__in=some).values_list("pk", flat=True))
        rows = [(pk, store.pk, cause.value) for pk in some if pk not in known]
        upsert(Absence, "original_id store_id cause", rows)


def pending(store: Store, approved: Iterable[int]) -> QuerySet[Absence]:
    """Those that this harvest is to settle: what it found, and what is in the `approved` removals."""
    ours = Q(removal=None) | Q(removal__in=approved, removal__status=Removal.Status.APPROVED)
    return store.absences.filter(ours, original__is_deleted=False).order_by("pk")


def allowance(store: Store) -> int:
    """How many more records may be removed this week without an operator."""
    if store.removals.filter(status=Removal.Status.HELD, absences__isnull=False).exists():
        return 0
    lately = store.absences.filter(
        removal__status=Removal.Status.APPLIED,
        removal__decided_at=None,
        removal__created_at__gte=timezone.now() - HOLD_PERIOD,
    ).count()
    records = Repository.objects.values_list("record_count", flat=True).get(pk=store.repository_id)
    return max(0, limit_for(records + lately) - lately)


def limit_for(records: int) -> int:
    return max(HOLD_RECORDS, int(records * HOLD_SHARE))


def hold(store: Store, is_empty: bool, added: int) -> Removal:
    found = store.absences.filter(removal=None)
    removal = store.removals.filter(status=Removal.Status.HELD).first() or Removal(
        store=store, status=Removal.Status.HELD
    )
    size = found.count()
    if is_empty:
        removal.reason = "The repository's list came back empty, which an outage or a reindex can cause."
    elif added * 2 > size > HOLD_RECORDS:
        removal.reason = f"{added:,} records arrived as {size:,} left: the identifiers may have changed."
    elif not removal.reason:
        removal.reason = f"More than {HOLD_SHARE:.0%} of the repository, and {HOLD_RECORDS} records, within a week."
    removal.size += size
    removal.save()
    announce(Event.Kind.HELD, store.repository, removal.notice, removal)
    found.update(removal=removal)
    return removal


def remove_some(store: Store, absences: QuerySet[Absence], removal_id: int, job: Job) -> int:
    """Removes a page of `absences`. Those that belong to no removal join `removal_id`. Returns how many."""
    names = "original__record__public_id", "original__record__oai_identifier"
    rows = list(absences.values_list("pk", "cause", *names)[:ROWS_A_STATEMENT])
    ids = [row[0] for row in rows]
    Original.objects.filter(pk__in=ids).update(is_deleted=True)
    if removal_id:
        Absence.objects.filter(pk__in=ids, removal=None).update(removal=removal_id)
    status = Record.Status.DELETED.value if store.is_primary else None
    for cause in {row[1] for row in rows}:
        edits = [Edit(public_id, identifier, status) for _, own, public_id, identifier in rows if own == cause]
        reason = Change.Cause(cause) if store.is_primary else Change.Cause.OTHER_FORMAT
        job.deleted += write_records(store.repository, edits, reason, job).kinds[Change.Kind.REMOVED]
    return len(rows)


def recount(store: Store, also: Iterable[int] = ()) -> None:
    """Records that come back leave their removal, and a held one that empties needs no decision."""
    for removal in store.removals.filter(Q(status=Removal.Status.HELD) | Q(pk__in=also)):
        before, removal.size = removal.size, removal.absences.count()
        if removal.status == Removal.Status.HELD and 0 < removal.size < before:
            removal.reason = "It is what remains of a larger one, whose other records came back."
        if not removal.size:
            removal.status = Removal.Status.LAPSED
        removal.save(update_fields=["size", "status", "reason"])
    if not Removal.objects.filter(store__repository=store.repository, status=Removal.Status.HELD).exists():
        close_incident(Event.Kind.HELD, store.repository)
