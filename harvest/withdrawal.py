"""The jobs that take many records out or put them back."""

from harvest.bulk import ROWS_A_STATEMENT
from harvest.intake import edits_from_originals
from harvest.jobs.lease import Lease
from harvest.models import Change, Job, Original, Record, Removal, Store
from harvest.quality.cleaners import cleaner_for
from harvest.records import Edit, write_records


def undo(lease: Lease) -> str | None:
    removal = Removal.objects.select_related("store__repository").get(pk=lease.job.arguments["removal"])
    store, repository = removal.store, removal.store.repository
    deleted = Original.objects.filter(absence__removal=removal, is_deleted=True).select_related("record")
    lease.job.expected = removal.size
    while originals := list(deleted.defer("compressed")[:100]):
        with lease.commit():
            Original.objects.filter(pk__in=[original.pk for original in originals]).update(is_deleted=False)
            if store.is_primary:
                ids = [original.record_id for original in originals]
                edits = edits_from_originals(repository, ids, cleaner_for(repository))
            else:
                edits = [Edit(original.record.public_id, original.record.oai_identifier) for original in originals]
            written = write_records(repository, edits, Change.Cause.UNDO, lease.job)
            lease.job.added += written.kinds[Change.Kind.RESTORED]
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
