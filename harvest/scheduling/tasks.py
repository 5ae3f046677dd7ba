"""The django-q2 task that runs every minute. Running it twice, or twice at once, does no harm."""

from datetime import datetime
from math import ceil

from django.db.models import Q
from django.utils import timezone

from harvest.harvesting.requests import request_harvests
from harvest.models import Job
from harvest.scheduling import plans, windows
from harvest.scheduling.core.rules import DAY, MINUTE
from harvest.scheduling.learning import learn_from_harvests
from harvest.scheduling.models import FinishedHarvest, Plan, PlanQuerySet

# A backlog is worked off at this multiple of the usual rate, or at this many a tick if that is more.
CATCH_UP, LEAST_A_TICK = 3, 10


def tick(now: datetime | None = None) -> None:
    now = now or timezone.now()
    plans.add_missing()
    learn_from_harvests(now)
    windows.advance(now)
    dispatch(now)


def dispatch(now: datetime) -> None:
    """Queues every first harvest, and as many others that are due as make no stampede."""
    most = max(LEAST_A_TICK, ceil(CATCH_UP * Plan.objects.active().harvests_a_day() * MINUTE / DAY))
    due = _waiting(now).select_related("repository").defer("bursts", "blind").order_by("due_at")
    plans = [*due.filter(harvests=0), *due.filter(harvests__gt=0)[:most]]
    request_harvests([plan.repository for plan in plans], scheduled=True)


def _waiting(now: datetime) -> PlanQuerySet:
    return (
        Plan.objects.active()
        .filter(Q(due_at__lte=now) | Q(harvests=0, not_before=0))
        .exclude(repository__retry_at__gt=now)
        .exclude(repository__in=Job.objects.open().harvests().exclude(repository=None).values("repository"))
        # Its due time dates from before that harvest.
        .exclude(repository__in=FinishedHarvest.objects.values("job__repository"))
    )
