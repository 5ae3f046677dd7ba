"""Carries the scheduler's state between the database and `core`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from datetime import UTC, datetime, timedelta

import numpy as np
from django.db import connection, transaction
from django.db.models import QuerySet

from harvest.bulk import upsert
from harvest.models import Repository
from harvest.scheduling.core.hc import Share
from harvest.scheduling.core.rhythm import Rhythm
from harvest.scheduling.core.scheduler import Pace, Scheduler
from harvest.scheduling.core.standing import Standing
from harvest.scheduling.models import Clock, Options, Plan

SAME_NAME = ("harvests", "rest", "not_before", "visits", "demand", "usual_share", "ratio", "u", "u_source", "interval")


@contextmanager
def locked() -> Iterator[tuple[Scheduler, Clock]]:
    """A transaction in which nobody else changes plans. The clock is saved at its end."""
    with transaction.atomic():
        clock = Clock.objects.select_for_update().get_or_create(pk=1)[0]
        pace = Pace(**{field.name: getattr(clock, field.name) for field in fields(Pace)})
        yield Scheduler(Options.current().rules, pace), clock
        vars(clock).update(asdict(pace))
        clock.save()


def add_missing() -> None:
    """For repositories that were created in bulk, which sends no signal."""
    missing = Repository.objects.filter(plan=None).values_list("pk", flat=True)
    Plan.objects.bulk_create((Plan(repository_id=pk) for pk in missing), ignore_conflicts=True)


def load(plans: QuerySet[Plan]) -> list[Standing]:
    rows = plans.values(
        *SAME_NAME,
        *("pk", "pinned", "bursts", "blind", "watched_since", "harvested_at", "due_at"),
        *("reference_visits", "reference_total"),
        *("repository__update_period", "repository__declared_update_period", "repository__granularity"),
    )
    return [
        Standing(
            key=row["pk"],
            given_period=_seconds(row["repository__update_period"]),
            declared_period=_seconds(row["repository__declared_update_period"]),
            pinned=_seconds(row["pinned"]),
            rhythm=Rhythm(
                bursts=np.frombuffer(row["bursts"], "<f8").reshape(-1, 2),
                blind=np.frombuffer(row["blind"], "<f8").reshape(-1, 2),
                since=row["watched_since"],
                until=row["harvested_at"] and row["harvested_at"].timestamp(),
                by_day="T" not in row["repository__granularity"].upper(),
            ),
            reference=Share(row["reference_visits"], row["reference_total"]) if row["reference_total"] else None,
            due=row["due_at"].timestamp(),
            **{name: row[name] for name in SAME_NAME},
        )
        for row in rows
    ]


def save(standings: Sequence[Standing], now: datetime) -> None:
    def column(seconds: float | None) -> object:
        return None if seconds is None else connection.ops.adapt_datetimefield_value(moment(seconds))

    upsert(
        Plan,
        "repository_id bursts blind watched_since harvested_at changed_at due_at reference_visits reference_total "
        + " ".join(SAME_NAME),
        [
            (
                standing.key,
                standing.rhythm.bursts.astype("<f8").tobytes(),
                standing.rhythm.blind.astype("<f8").tobytes(),
                standing.rhythm.since,
                column(standing.rhythm.until),
                column(standing.rhythm.bursts[-1, 1] if len(standing.rhythm.bursts) else None),
                column(standing.due or now.timestamp()),
                *(standing.reference or (None, None)),
                *(getattr(standing, name) for name in SAME_NAME),
            )
            for standing in standings
        ],
        key="repository_id",
    )


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _seconds(period: timedelta | None) -> float | None:
    return period.total_seconds() if period else None
