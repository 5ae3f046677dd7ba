"""Operators' decisions on removals, and the jobs that take many records out or put them back."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from harvest.bulk import ROWS_A_STATEMENT
from harvest.harvesting.absences import recount
from harvest.harvesting.requests import request_harvest
from harvest.jobs.lease import Lease
from harvest.jobs.queue import assign, cancel
from harvest.models import Change, Job, LogHead, Original, Record, Removal, Repository, Store
from harvest.records import Edit, edits_from_originals, write_records

Status = Removal.Status
MAY_FOLLOW = {
    Status.APPROVED: (Status.HELD, Status.REJECTED, Status.UNDONE),
    Status.REJECTED: (Status.HELD, Status.APPROVED),
    Status.UNDONE: (Status.APPLIED,),
}


def may_become(removal: Removal, status: Status) -> bool:
    return removal.status in MAY_FOLLOW[status] and removal.store.repository.status != Repository.Status.RETIRED


@transaction.atomic
def decide(removal: Removal, status: Status, user: User | None = None) -> bool:
    """Approval starts a sweep, which removes what is still gone. Rejected and undone records stay until approved."""
    LogHead.lock()
    removal.refresh_from_db()
    if not may_become(removal, status):
        return False
    removal.status, removal.decided_at, removal.decided_by = status, timezone.now(), user
    removal.save()
    repository = removal.store.repository
    recount(removal.store)
    if status == Status.APPROVED:
        # Only a list that begins after the approval can act on it.
        for job in repository.jobs.harvests().open():
            cancel(job)
        Repository.objects.filter(pk=repository.pk).update(sweep_due_at=timezone.now())
        request_harvest(repository, sweep=True)
    elif removal.absences.filter(original__is_deleted=True).exists():
        assign("undo", repository, removal=removal.pk)
    return True


def undo(lease: Lease) -> str | None:
    removal = Removal.objects.select_related("store__repository").get(pk=lease.job.arguments["removal"])
    store, repository = removal.store, removal.store.repository
    deleted = Original.objects.filter(absence__removal=removal, is_deleted=True).select_related("record")
    lease.job.expected = removal.size
    while originals := list(deleted.defer("compressed")[:100]):
        with lease.commit():
            Original.objects.filter(pk__in=[original.pk for original in originals]).update(is_deleted=False)
            if store.is_primary:
                edits = edits_from_originals(repository, [original.record_id for original in originals])
            else:
                edits = [Edit(original.record.public_id, original.record.oai_identifier) for original in originals]
            lease.job.added += write_records(repository, edits, Change.Cause.UNDO, lease.job).kinds[
                Change.Kind.RESTORED
            ]
            lease.job.received += len(originals)
        if lease.should_yield:
            return None
    return Job.Outcome.COMPLETE


def retire(lease: Lease) -> str | None:
    job, repository = lease.job, lease.job.repository
    assert repository
    job.expected = job.expected or repository.record_count
    records = repository.records.order_by("last_change").values_list("last_change", "pk", "public_id", "oai_identifier")
    while rows := list(records.filter(last_change__gt=job.checkpoint.get("after", 0))[:ROWS_A_STATEMENT]):
        with lease.commit():
            Original.objects.filter(record__in=[row[1] for row in rows]).update(is_deleted=True)
            edits = [Edit(*row[2:], Record.Status.DELETED.value) for row in rows]
            job.deleted += write_records(repository, edits, Change.Cause.RETIREMENT, job).kinds[Change.Kind.REMOVED]
            job.received, job.checkpoint["after"] = job.deleted, rows[-1][0]
        if lease.should_yield:
            return None
    return Job.Outcome.COMPLETE


def discard_store(lease: Lease) -> str | None:
    """For a format that is no longer wanted."""
    store = Store.objects.filter(pk=lease.job.arguments["store"], is_primary=False).first()
    while store and (ids := list(store.originals.values_list("pk", flat=True)[:ROWS_A_STATEMENT])):
        with lease.commit():
            Original.objects.filter(pk__in=ids).only("pk").delete()
            lease.job.received += len(ids)
        if lease.should_yield:
            return None
    if store:
        with lease.commit():
            store.delete()
    return Job.Outcome.COMPLETE
