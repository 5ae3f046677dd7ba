"""Asking for harvests, and what follows when one ends."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from harvest.bulk import batches
from harvest.jobs.queue import assign, cancel
from harvest.models import Event, Job, LogHead, Repository
from harvest.notices.events import announce, close_incident

# In first back-offs of a request: five minutes by default, doubling with each failure.
FIRST_RETRY = 60
LONGEST_RETRY = timedelta(hours=12)
REQUESTS_A_COMMIT = 100


def request_harvest(repository: Repository, sweep: bool = False, scheduled: bool = False) -> Job | None:
    return next(iter(request_harvests([repository], sweep, scheduled)), None)


def request_harvests(repositories: Iterable[Repository], sweep: bool = False, scheduled: bool = False) -> list[Job]:
    """Each repository's one open harvest or sweep, made if need be. One that is paused or retired gets none.

    A scheduled one respects back-off, start time and quiet hours, and is a sweep when one is due.
    """
    jobs = []
    for ids in batches(list(dict.fromkeys(repository.pk for repository in repositories)), REQUESTS_A_COMMIT):
        with transaction.atomic():
            LogHead.lock()
            active = Repository.objects.filter(status=Repository.Status.ACTIVE).in_bulk(ids)
            open_jobs = {job.repository_id: job for job in Job.objects.harvests().open().filter(repository__in=ids)}
            jobs += [_request(active[pk], open_jobs.get(pk), sweep, scheduled) for pk in ids if pk in active]
    return jobs


def _request(repository: Repository, job: Job | None, sweep: bool, scheduled: bool) -> Job:
    now = timezone.now()
    # An operator may override our own waits, but not one that the repository asked for.
    start = max(now, job.not_before) if job and job.checkpoint.get("postponements") else now
    if job and sweep and job.kind != Job.SWEEP:
        cancel(job, "A sweep was asked for, and takes its place.")
    elif job:
        if job.is_scheduled and not scheduled:
            job.is_scheduled, job.not_before = False, start
            job.save(update_fields=["is_scheduled", "not_before"])
        return job
    if scheduled:
        start = repository.earliest_start(max(start, repository.retry_at or now))
    sweep = sweep or (scheduled and repository.sweep_due_at is not None and repository.sweep_due_at <= start)
    return assign(Job.SWEEP if sweep else Job.HARVEST, repository, not_before=start, is_scheduled=scheduled)


def request_overdue() -> None:
    """Retries and sweeps do not wait for the repository's next turn in the schedule."""
    now = timezone.now()
    overdue = Repository.objects.filter(
        Q(retry_at__lte=now) | Q(sweep_due_at__lte=now), status=Repository.Status.ACTIVE
    )
    request_harvests(overdue.exclude(jobs__in=Job.objects.harvests().open()), scheduled=True)


def after_job(job: Job, **_: Any) -> None:
    if job.repository and job.is_harvest:
        _after_harvest(job, Repository.objects.get(pk=job.repository.pk))
    if job.status == Job.Status.DONE:
        counts = f"{job.added:,} added, {job.updated:,} updated, {job.deleted:,} deleted"
        announce(Event.Kind.JOB_DONE, job.repository, f"{job} is {job.get_outcome_display()}: {counts}.", job)


def _after_harvest(job: Job, repository: Repository) -> None:
    row, now = Repository.objects.filter(pk=repository.pk), timezone.now()
    if job.outcome == Job.Outcome.CANCELLED:
        # Or it would be back within the minute.
        row.update(retry_at=None)
        row.filter(sweep_due_at__lte=now).update(sweep_due_at=now + timedelta(days=1))
    elif job.status == Job.Status.FAILED:
        wait = timedelta(seconds=settings.RETRY_SECONDS * FIRST_RETRY * 2 ** min(repository.failures, 20))
        row.update(failures=repository.failures + 1, retry_at=now + min(wait, LONGEST_RETRY))
        announce(Event.Kind.FAILING, repository, f"{job.problem} {job.advice}", job)
    else:
        row.update(failures=0, retry_at=None, harvested_at=now)
        if repository.failures and close_incident(Event.Kind.FAILING, repository):
            announce(Event.Kind.RECOVERED, repository, "It has been harvested completely again.", job)
