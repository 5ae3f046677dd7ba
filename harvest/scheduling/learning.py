"""Tells the scheduler what finished harvests found."""

from datetime import datetime
from math import nan

from django.db.models import Max

from harvest.models import Change, Job, Record, Repository
from harvest.oai.datestamps import parse_datestamp
from harvest.scheduling import plans
from harvest.scheduling.models import FinishedHarvest, Plan

AT_THE_SOURCE = (Change.Cause.HARVEST, Change.Cause.ANNOUNCED, Change.Cause.MISSING)
MOST_DATESTAMPS = 200_000


def learn_from_harvests(now: datetime) -> None:
    Plan.objects.filter(interrupted_at=None).exclude(repository__status=Repository.Status.ACTIVE).update(
        interrupted_at=now
    )
    for finished in FinishedHarvest.objects.select_related("job__repository").order_by("job__finished_at"):
        _learn_from(finished.job, now)


def _learn_from(job: Job, now: datetime) -> None:
    assert job.repository
    plan = Plan.objects.filter(repository=job.repository)
    finished_at = job.finished_at or now
    if job.status == Job.Status.DONE:
        # Before the lock is taken: a first harvest may have brought a million records.
        datestamps, position = _changes(job.repository, plan.values_list("log_position", flat=True).get(), finished_at)
    with plans.locked() as (scheduler, clock):
        if not FinishedHarvest.objects.filter(job=job).delete()[0]:
            return
        [standing] = plans.load(plan)
        if job.status == Job.Status.DONE:
            if interrupted_at := plan.values_list("interrupted_at", flat=True).get():
                standing.rhythm.overlook(interrupted_at.timestamp(), finished_at.timestamp())
            scheduler.harvested(
                standing,
                datestamps,
                finished_at.timestamp(),
                took=job.seconds if job.kind == Job.HARVEST and standing.harvests else None,
                rewritten=2 * job.updated > job.repository.record_count,
            )
            plan.update(log_position=position, interrupted_at=None, is_quiet=standing.rhythm.is_quiet())
            clock.harvests += 1
        else:
            if job.outcome != Job.Outcome.CANCELLED:
                plan.filter(interrupted_at=None).update(interrupted_at=finished_at)
            # Without a back-off to go by, it loses its turn.
            retry_at = job.repository.retry_at
            standing.not_before = retry_at.timestamp() if retry_at else finished_at.timestamp() + standing.interval
            standing.due = max(standing.due, standing.not_before)
        plans.save([standing], now)


def _changes(repository: Repository, position: int, until: datetime) -> tuple[list[float], int]:
    """The newest datestamps of records that changed at the source after a log position, and the new position."""
    records = Record.objects.filter(repository=repository, last_change__gt=position)
    # Not only each record's last change: joining a collection, say, may have followed the harvest's.
    changes = Change.objects.filter(record__in=records.values("pk"), id__gt=position, at__lte=until)
    newest = changes.aggregate(number=Max("id"))["number"]
    if newest is None:
        return [], position
    datestamps = (
        changes.filter(cause__in=AT_THE_SOURCE)
        .values_list("record__source_datestamp", flat=True)
        .distinct()
        .order_by("-record__source_datestamp")
    )
    return [_seconds(datestamp) for datestamp in datestamps[:MOST_DATESTAMPS]], newest


def _seconds(datestamp: str) -> float:
    moment = parse_datestamp(datestamp)
    return moment.timestamp() if moment else nan
