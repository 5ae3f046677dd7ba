"""A repository's visits over time, for its managers."""

from collections import Counter
from datetime import UTC, date, timedelta
from typing import NamedTuple

from django.utils import timezone

from access_log.models import Usage
from harvest.models import Repository

DAYS_DRAWN, MONTHS_DRAWN = 60, 24


class Bar(NamedTuple):
    start: date
    visits: int
    percent: float  # of the tallest


class History(NamedTuple):
    days: list[Bar]
    months: list[Bar]
    last_30_days: int
    total: int

    @property
    def busiest_day(self) -> int:
        return max(bar.visits for bar in self.days)

    @property
    def busiest_month(self) -> int:
        return max(bar.visits for bar in self.months)


def visits_by_day(repository: Repository) -> dict[date, int]:
    return dict(Usage.objects.filter(repository_id=repository.pk).order_by("day").values_list("day", "count"))


def history_of(repository: Repository) -> History:
    by_day, today = visits_by_day(repository), timezone.now().astimezone(UTC).date()
    by_month: Counter[date] = Counter()
    for day, visits in by_day.items():
        by_month[day.replace(day=1)] += visits
    this_month = today.year * 12 + today.month - 1
    months = [date(n // 12, n % 12 + 1, 1) for n in range(this_month - MONTHS_DRAWN + 1, this_month + 1)]
    days = _bars([today - timedelta(days=ago) for ago in reversed(range(DAYS_DRAWN))], by_day)
    return History(days, _bars(months, by_month), sum(bar.visits for bar in days[-30:]), by_month.total())


def _bars(starts: list[date], visits: dict[date, int]) -> list[Bar]:
    tallest = max(visits.get(start, 0) for start in starts) or 1
    return [Bar(start, visits.get(start, 0), round(100 * visits.get(start, 0) / tallest, 1)) for start in starts]
