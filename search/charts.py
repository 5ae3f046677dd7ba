"""The geometry of the portal's charts. Templates draw them as SVG, so they need no script."""

from collections import Counter
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from django.utils import timezone

from harvest.models import Change
from search.index.reader import Count, Snapshot
from search.labels import labels
from search.query.parser import parse_years
from search.query.tree import Node, Range, all_of
from search.state import SearchState

GROWTH_STEPS = 200
# The oldest records, up to this share, make one bar: a few incunabula would otherwise flatten the rest.
OLDEST_SHARE = 0.01


class Bar(NamedTuple):
    label: str
    total: int
    percent: float  # of a full bar
    query_string: str
    is_dimmed: bool = False


class Histogram(NamedTuple):
    bars: list[Bar]
    first: str
    last: int
    tallest: int


class Growth(NamedTuple):
    path: str  # in a box of 100 by 100, with y upwards
    since: datetime
    until: datetime
    total: int


def bars(facet: str, counts: list[Count], state: SearchState, whole: int = 0) -> list[Bar]:
    """A full bar stands for `whole`, or else for the commonest value."""
    names = labels(facet, [value for value, _ in counts])
    return [
        Bar(
            names[value],
            count,
            round(100 * count / (whole or counts[0].count), 1),
            state.toggled(facet, value).query_string,
        )
        for value, count in counts
    ]


def year_histogram(counts: list[Count], state: SearchState, most_bars: int = 30) -> Histogram | None:
    if not counts:
        return None
    years, totals = zip(*sorted(counts), strict=True)
    first, last = years[0], years[-1]
    if last - first >= most_bars:
        first = next(y for y, held in zip(years, accumulate(totals), strict=True) if held > sum(totals) * OLDEST_SHARE)
    width = next(each for each in (1, 2, 5, 10, 20, 50, 100, 1000) if last // each - first // each < most_bars)
    first -= first % width
    sums: Counter[int] = Counter()
    for year, total in counts:
        sums[max(first, year - year % width)] += total
    chosen = [span for span in map(parse_years, state.chosen("year")) if span]
    others, tallest, found = state.without("year"), max(sums.values()), []
    for start in range(first, last + 1, width):
        begin, end = min(start, years[0]) if start == first else start, min(start + width - 1, last)
        value = str(end) if begin == end else f"{begin}..{end}"
        is_dimmed = bool(chosen) and not any(
            (span.first or 0) <= end and begin <= (span.last or end) for span in chosen
        )
        percent = round(max(100 * sums[start] / tallest, 2), 1) if sums[start] else 0
        link = others.toggled("year", value).query_string
        found.append(Bar(value.replace("..", "–"), sums[start], percent, link, is_dimmed))
    return Histogram(found, f"≤ {first}" if years[0] < first else str(max(first, years[0])), last, tallest)


def growth(node: Node, index: Snapshot) -> Growth | None:
    """When the records now held arrived. An id is the number of a change, so the log knows its time."""
    steps, times = _dated_arrivals(node, index)
    if not times:
        return None
    since, until, total = min(times.values()), timezone.now(), sum(step.count for step in steps)
    seconds = max((until - since).total_seconds(), 1)
    path = "".join(
        f"H{100 * (times[step.value] - since).total_seconds() / seconds:.2f}V{100 * held / total:.2f}"
        for step, held in zip(steps, accumulate(step.count for step in steps), strict=True)
        if step.value in times
    )
    return Growth(f"M0 0{path}H100", since, until, total)


def _dated_arrivals(node: Node, index: Snapshot, depth: int = 2) -> tuple[list[Count], dict[int, datetime]]:
    coarse = index.arrivals(node, GROWTH_STEPS)
    times = dict(Change.objects.filter(pk__in=[step.value for step in coarse]).values_list("pk", "at"))
    steps: list[Count] = []
    for step in coarse:
        # A restore makes ids jump, and a step that ends in the gap may hold years of arrivals.
        if depth and step.value not in times and 10 * step.count > sum(each.count for each in coarse):
            within = Range("id", steps[-1].value + 1 if steps else None, step.value)
            finer, their_times = _dated_arrivals(all_of([node, within]), index, depth - 1)
            steps, times = steps + finer, times | their_times
        else:
            steps.append(step)
    return steps, times
