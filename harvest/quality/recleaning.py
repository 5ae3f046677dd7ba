"""The job that cleans a repository's records again, from its primary store."""

from harvest.intake import edits_from_originals
from harvest.jobs.lease import Lease
from harvest.models import Change, Job, LogHead, Record, Repository
from harvest.quality.cleaners import cleaner_for
from harvest.records import write_records

BATCH = 200


def reclean(lease: Lease) -> str | None:
    job = lease.job
    repository = job.repository
    assert repository
    cleaner = cleaner_for(repository)
    if job.expected is None:
        job.expected = repository.records.count()
    while not lease.should_yield:
        seen = LogHead.current()
        originals = repository.primary_store.originals.filter(pk__gt=job.checkpoint.get("after", 0)).order_by("pk")
        batch = dict(originals.values_list("pk", "record_id")[:BATCH])
        ids = list(batch.values())
        edits = edits_from_originals(repository, ids, cleaner)
        with lease.commit():
            if not ids or Repository.objects.filter(pk=repository.pk, status=Repository.Status.RETIRED).exists():
                return Job.Outcome.COMPLETE
            # Staff may have removed one meanwhile, and a stale edit would bring it back.
            if Record.objects.filter(pk__in=ids, last_change__gt=seen).exists():
                edits = edits_from_originals(repository, ids, cleaner)
            kinds = write_records(repository, edits, Change.Cause.CLEANING, job).kinds
            job.checkpoint = {"after": max(batch)}
            job.received += len(ids)
            job.added += kinds[Change.Kind.ADDED] + kinds[Change.Kind.RESTORED]
            job.updated += kinds[Change.Kind.UPDATED]
            job.deleted += kinds[Change.Kind.REMOVED]
    return None
