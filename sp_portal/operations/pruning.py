"""The job that deletes what is old and no longer needed, a batch at a time."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Exists, Min, OuterRef, QuerySet
from django.utils import timezone

from harvest.bulk import batches
from harvest.jobs.lease import Lease
from harvest.models import Change, Delivery, Event, Job, LogHead, LogPosition
from harvest.quality import unmapped
from harvest.scheduling.learning import AT_THE_SOURCE
from harvest.scheduling.models import FinishedHarvest, Plan
from sp_portal.operations.models import Upkeep

BATCH = 500
# A record's history keeps for good how it came, went and returned, and what staff decided.
ROUTINE_KINDS = Change.Kind.UPDATED, Change.Kind.HIDDEN
DECISIONS = Change.Cause.TAKE_DOWN, Change.Cause.PUT_BACK


def prune(lease: Lease) -> str | None:
    limit = timezone.now() - timedelta(days=max(settings.KEEP_DAYS, 1))
    for rows in _outdated(limit):
        while ids := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
            with lease.commit():
                rows.model.objects.filter(pk__in=ids).delete()
                lease.job.received += len(ids)
            if lease.should_yield:
                return None
    while _prune_changes(lease, limit):
        if lease.should_yield:
            return None
    return Job.Outcome.COMPLETE


def _outdated(limit: datetime) -> Iterator[QuerySet[Any]]:
    yield Session.objects.filter(expire_date__lt=timezone.now())
    waiting = Delivery.objects.filter(event=OuterRef("pk"), due_at__isnull=False)
    yield Event.objects.filter(~Exists(waiting), at__lt=limit, is_open=False)  # and with them their deliveries
    # Pages tell of a repository's last job of a kind, and of its last failure, however long ago that was.
    later = Job.objects.filter(kind=OuterRef("kind"), outcome=OuterRef("outcome"), pk__gt=OuterRef("pk"))
    old = Job.objects.filter(finished_at__lt=limit).exclude(pk__in=FinishedHarvest.objects.values("job"))
    yield old.filter(Exists(later.filter(repository=OuterRef("repository"))))
    yield old.filter(Exists(later.filter(repository=None)), repository=None)


def _prune_changes(lease: Lease, limit: datetime) -> bool:
    """Passes a batch of old entries, and deletes the routine ones that they supersede. Each is passed once."""
    # That follower reads records only, and only when someone looks.
    followers = LogPosition.objects.exclude(follower=unmapped.FOLLOWER)
    followed = followers.aggregate(number=Min("number", default=LogHead.current()))["number"]
    start = Upkeep.current().pruned_until
    ahead = Change.objects.filter(pk__gt=start, pk__lte=followed).order_by("pk").values_list("pk", "record", "at")
    passed = list(takewhile(lambda entry: entry[2] < limit, ahead[:BATCH]))
    if not passed:
        return False
    # A record's id is the number of its first change, which supersedes nothing and always stays.
    newest = {record: number for number, record, _ in passed if number != record}
    routine = Change.objects.filter(record__in=newest, kind__in=ROUTINE_KINDS).exclude(cause__in=DECISIONS)
    entries = list(routine.values_list("pk", "record", "record__repository", "cause"))
    plans = Plan.objects.filter(repository__in={entry[2] for entry in entries})
    learned = dict(plans.values_list("repository", "log_position"))
    superseded = [
        number
        for number, record, repository, cause in entries
        if record < number < newest[record] and (cause not in AT_THE_SOURCE or number <= learned.get(repository, 0))
    ]
    with lease.commit():
        for some in batches(superseded):
            Change.objects.filter(pk__in=some).delete()
        lease.job.received += len(superseded)
        Upkeep.note(pruned_until=passed[-1][0])
    return True
