"""Collects visits, closes windows and keeps plans up to date."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from access_log import visits
from harvest.bulk import batches, upsert
from harvest.scheduling import plans
from harvest.scheduling.core.rules import DAY
from harvest.scheduling.core.scheduler import REVIEW_EVERY, Scheduler
from harvest.scheduling.core.standing import Standing
from harvest.scheduling.models import Adjustment, Clock, Options, Plan, Window

WINDOWS_KEPT = 400


def advance(now: datetime) -> None:
    """Closes the window if its time is up. After downtime, the windows that were missed close as one."""
    with plans.locked() as (scheduler, clock):
        clock.ticked_at = now
        edge = plans.moment(scheduler.rules.window_start(now.timestamp()))
        reviewed = scheduler.pace.reviewed
        if edge > clock.window_started_at:
            _close(scheduler, clock, edge, now)
        elif reviewed is None or now.timestamp() - reviewed >= REVIEW_EVERY or _membership_has_changed(scheduler):
            standings = _load_active(scheduler)
            scheduler.review(standings, now.timestamp())
            plans.save(standings, now)
        else:
            _replan_stale(scheduler, now)
        _collect(now)


def close_window(now: datetime | None = None) -> Window:
    """Closes the open window at once, with every visit that has been written."""
    now = now or timezone.now()
    plans.add_missing()
    with plans.locked() as (scheduler, clock):
        return _close(scheduler, clock, now, now)


def pin(plan: Plan, interval: timedelta | None) -> None:
    """Pins a repository to an interval, or frees it, with effect at once."""
    with plans.locked() as (scheduler, _):
        Plan.objects.filter(pk=plan.pk).update(pinned=interval, is_stale=True)
        _replan_stale(scheduler, timezone.now())


def backfill(counts: Sequence[Mapping[int, int]]) -> None:
    """Gives an installation that has no windows yet a past: one for each set of visits by repository id."""
    rules = Options.current().rules
    start = rules.window_start(timezone.now().timestamp()) - len(counts) * rules.window
    Clock.objects.update_or_create(pk=1, defaults={"window_started_at": plans.moment(start), "harvests": 0})
    for number, by_repository in enumerate(counts):
        visits.add_visits(by_repository, plans.moment(start + number * rules.window))
        # No harvest was really made, so the window is credited with those that were planned.
        Clock.objects.update(harvests=round(Plan.objects.active().harvests_a_day() * rules.window / DAY))
        close_window(plans.moment(start + (number + 1) * rules.window))


def _close(scheduler: Scheduler, clock: Clock, end: datetime, now: datetime) -> Window:
    _collect(end)
    new_visits = dict(Plan.objects.filter(new_visits__gt=0).values_list("pk", "new_visits"))
    Plan.objects.filter(new_visits__gt=0).update(new_visits=0)
    standings = _load_active(scheduler)
    for standing in standings:
        standing.visits += new_visits.get(standing.key, 0)
    total = sum(standing.visits for standing in standings)
    steps = scheduler.close_window(standings)
    scheduler.review(standings, now.timestamp())
    plans.save(standings, now)
    window = Window.objects.create(
        started_at=clock.window_started_at,
        ended_at=end,
        visits=total,
        is_merged=total < scheduler.rules.least_visits,
        harvests=clock.harvests,
        policy=scheduler.rules.policy,
        budget=scheduler.rules.budget and int(scheduler.rules.budget),
    )
    upsert(
        Adjustment,
        "window_id repository_id new_visits interval dqt e reference_e w u d h previous_c c ar guards",
        [
            (
                *(window.pk, standing.key, new_visits.get(standing.key, 0), standing.interval),
                *(step.share.visits, step.share.value, step.reference and step.reference.value),
                *(step.w, step.u, step.d, step.h, step.previous_c, step.c, step.ar, int(step.guards)),
            )
            for standing, step in zip(standings, steps, strict=True)
        ],
    )
    clock.window_started_at, clock.harvests = end, 0
    visits.start_round()
    visits.roll_up(end.date())
    Window.objects.filter(pk__in=list(Window.objects.values_list("pk", flat=True)[WINDOWS_KEPT:])).delete()
    return window


def _collect(before: datetime) -> None:
    by_count = defaultdict(list)
    for pk, count in visits.collect(before).items():
        by_count[count].append(pk)
    for count, pks in by_count.items():
        for batch in batches(pks):
            Plan.objects.filter(pk__in=batch).update(new_visits=F("new_visits") + count)


def _load_active(scheduler: Scheduler) -> list[Standing]:
    # The flag is lowered before the reading, so an edit that comes between is seen twice, not never.
    Plan.objects.filter(is_stale=True).update(is_stale=False)
    standings = plans.load(Plan.objects.active())
    for standing in standings:
        scheduler.estimate(standing)
    return standings


def _membership_has_changed(scheduler: Scheduler) -> bool:
    """Whether so many repositories have come or gone that the last review no longer holds."""
    return abs(Plan.objects.active().count() - scheduler.pace.repositories) > scheduler.pace.repositories / 20


def _replan_stale(scheduler: Scheduler, now: datetime) -> None:
    for batch in batches(list(Plan.objects.filter(is_stale=True).values_list("pk", flat=True))):
        stale = Plan.objects.filter(pk__in=batch)
        stale.update(is_stale=False)
        standings = plans.load(stale)
        for standing in standings:
            scheduler.estimate(standing)
            scheduler.replan(standing, now.timestamp())
        plans.save(standings, now)
