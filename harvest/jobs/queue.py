"""Assigning, claiming and cancelling jobs."""

from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from harvest.bulk import update
from harvest.jobs.kinds import KINDS
from harvest.jobs.lease import Lease
from harvest.models import Job, LogHead, Repository, Worker
from harvest.oai.addresses import endpoint_of
from harvest.signals import job_finished


def assign(
    kind: str,
    repository: Repository | None = None,
    *,
    not_before: datetime | None = None,
    is_scheduled: bool = False,
    **arguments: Any,
) -> Job:
    """Queues a job. A running `serve` takes it up within seconds."""
    return Job.objects.create(
        kind=KINDS[kind].name,
        repository=repository,
        endpoint=endpoint_of(repository.base_url) if repository and KINDS[kind].asks_repository else "",
        arguments=arguments,
        is_scheduled=is_scheduled,
        not_before=not_before or timezone.now(),
    )


def assign_once(kind: str) -> Job:
    """The one open job of its kind, queued if there is none."""
    with transaction.atomic():
        LogHead.lock()  # another cluster may be asking too
        return Job.objects.open().filter(kind=kind).first() or assign(kind)


def claim(job: Job, worker: Worker) -> Lease | None:
    """None if another worker was quicker, or the job's repository or endpoint is busy."""
    # Only a slice changes `started_at`, so with the same count of slices it is still as we read it.
    changes = {"status": Job.Status.ONGOING, "worker": worker.pk, "started_at": job.started_at or timezone.now()}
    try:
        with transaction.atomic():
            unclaimed = {"id": job.pk, "status": Job.Status.ASSIGNED.value, "slices": job.slices}
            if not update(Job, changes | {"slices": job.slices + 1}, **unclaimed):
                return None
            return Lease(Job.objects.select_related("repository").get(pk=job.pk))
    except IntegrityError:
        return None


def cancel(job: Job, reason: str = "") -> bool:
    """Stops an open job at its next commit. What it has stored stays."""
    with transaction.atomic():
        LogHead.lock()
        ended = {"status": Job.Status.FAILED, "outcome": Job.Outcome.CANCELLED, "finished_at": timezone.now()}
        explained = {"problem": reason, "advice": "", "request": "", "reply": ""} if reason else {}
        if not Job.objects.open().filter(pk=job.pk).update(worker=None, **ended, **explained):
            return False
        job.refresh_from_db()
        job_finished.send(Job, job=job)
    return True
