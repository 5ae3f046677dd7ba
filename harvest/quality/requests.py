"""Asking for re-cleaning and validation, which run as jobs."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from harvest.jobs.queue import assign
from harvest.models import Job, Repository
from harvest.quality.models import Validation

RECLEAN = "reclean"
VALIDATE = "validate"
REVALIDATION_PERIOD = timedelta(days=6)


def request_reclean(repository: Repository) -> Job:
    """Call it in the transaction that changes the cleaning.

    A harvest that is under way cleans the old way until its slice ends. The job waits for that, as any job
    of the same repository does, and then covers those records too.
    """
    waiting = repository.jobs.filter(kind=RECLEAN, status=Job.Status.ASSIGNED)
    # It starts over. The update also keeps a runner from claiming it before our change is committed.
    if waiting.update(checkpoint={}, received=0):
        return waiting.latest("pk")
    return assign(RECLEAN, repository)


@transaction.atomic
def request_validation(profile: str, repository: Repository | None = None, **fields: Any) -> Validation:
    """Give a repository, or a `base_url` and whether it `is_private`."""
    if repository:
        fields |= {"base_url": repository.base_url, "is_private": repository.is_private}
    validation = Validation.objects.create(profile=profile, repository=repository, **fields)
    # Not a job of the repository, whose harvests would then have to wait for it.
    validation.job = assign(VALIDATE, validation=validation.pk)
    validation.save(update_fields=["job"])
    return validation


def validate_after_sweep(job: Job, **_: Any) -> None:
    """Keeps the trend going for a repository that has been validated before."""
    if job.kind == Job.SWEEP and job.outcome == Job.Outcome.COMPLETE and job.repository:
        last = job.repository.validations.first()
        if last and last.created_at < timezone.now() - REVALIDATION_PERIOD:
            request_validation(last.profile, job.repository, sample_size=last.sample_size)
