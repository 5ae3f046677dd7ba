"""Visits in the database: written by web processes, collected once by the scheduler."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

from django.db import connection, transaction
from django.db.models import F, Sum
from django.utils import timezone

from access_log.models import Receipt, Round, Tally, Usage

DAYS_IN_DETAIL = 400
RECEIPTS_LAST = timedelta(days=30)


def add_visits(counts: Mapping[int, int], at: datetime | None = None) -> None:
    """Records visits by repository id, past the counting rules."""
    at = at or timezone.now()
    Tally.objects.bulk_create(Tally(repository_id=pk, at=at, count=count) for pk, count in counts.items() if count)


@transaction.atomic
def add_once(writer: int, batch: int, counts: Mapping[tuple[int, int], int]) -> None:
    """Records visits by repository id and second, unless the writer has got as far as this batch."""
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO access_log_receipt (writer, batch, day) VALUES (%s, %s, %s) ON CONFLICT (writer) "
            "DO UPDATE SET batch = excluded.batch, day = excluded.day WHERE access_log_receipt.batch < excluded.batch",
            [writer, batch, timezone.now().date().isoformat()],
        )
        if cursor.rowcount:
            Tally.objects.bulk_create(
                Tally(repository_id=pk, at=datetime.fromtimestamp(second, UTC), count=count)
                for (pk, second), count in counts.items()
            )


@transaction.atomic
def collect(before: datetime) -> Counter[int]:
    """Takes the visits made before a moment, by repository id. One that is written late goes to the next caller."""
    totals: Counter[int] = Counter()
    by_day: Counter[tuple[int, date]] = Counter()
    # One statement, so that a row that commits meanwhile is either counted or left in place.
    taken = Tally.objects.raw(
        "DELETE FROM access_log_tally WHERE at < %s RETURNING *", [connection.ops.adapt_datetimefield_value(before)]
    )
    for tally in taken.iterator():
        totals[tally.repository_id] += tally.count
        by_day[tally.repository_id, tally.at.astimezone(UTC).date()] += tally.count
    _add_usage(by_day)
    return totals


def uncollected(repository_id: int) -> int:
    return Tally.objects.filter(repository_id=repository_id).aggregate(total=Sum("count", default=0))["total"]


def start_round() -> None:
    """Gives every client a new allowance."""
    Round.objects.get_or_create(pk=1)
    Round.objects.update(number=F("number") + 1)


@transaction.atomic
def roll_up(today: date) -> None:
    """Folds the days of each month that has left `DAYS_IN_DETAIL` into its first, and drops old receipts."""
    Receipt.objects.filter(day__lt=today - RECEIPTS_LAST).delete()
    end = (today - timedelta(days=DAYS_IN_DETAIL)).replace(day=1)
    old = Usage.objects.filter(day__lt=end)
    for first in {day.replace(day=1) for day in old.values_list("day", flat=True).distinct() if day.day > 1}:
        others = old.filter(day__gt=first, day__lt=(first + timedelta(days=31)).replace(day=1))
        _add_usage({(pk, first): total for pk, total in others.values_list("repository_id").annotate(Sum("count"))})
        others.delete()


def _add_usage(counts: Mapping[tuple[int, date], int]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO access_log_usage (repository_id, day, count) VALUES (%s, %s, %s) "
            "ON CONFLICT (repository_id, day) DO UPDATE SET count = access_log_usage.count + excluded.count",
            [(pk, day.isoformat(), count) for (pk, day), count in counts.items()],
        )
