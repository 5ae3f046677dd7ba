"""Histories to replay: from CSV files, or the installation's own."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from django.db.models import QuerySet

from harvest.oai.datestamps import parse_datestamp
from harvest.scheduling import plans
from harvest.scheduling.core.rhythm import MOST_BURSTS, Rhythm
from harvest.scheduling.core.rules import DAY, Rules
from harvest.scheduling.core.simulation import History, Trace
from harvest.scheduling.core.standing import Standing
from harvest.scheduling.models import Adjustment, Plan, Window
from harvest.tables import TableError, read_table

MOST_DAYS = 3660
# Only a window's total is kept, so its visits are taken to come at this many even steps.
MOMENTS_A_WINDOW = 24


def from_files(changes_file: Path, visits_file: Path, rules: Rules) -> History:
    """It runs from the window of the first visit to that of the last event."""
    changes, visits = defaultdict(list), defaultdict(list)
    spellings: dict[str, str] = {}

    def as_first_spelt(name: str) -> str:
        return spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)

    for name, time, _ in _events(changes_file, ["repository", "time"]):
        changes[as_first_spelt(name)].append(time)
    for name, time, count in _events(visits_file, ["repository", "time", "count"]):
        visits[as_first_spelt(name)].append((time, count))
    if not visits:
        raise TableError(f"{visits_file} has no visits, and lag is measured at visits.")
    if changes and not changes.keys() & visits.keys():
        raise TableError(f"No repository is named in both {changes_file} and {visits_file}.")
    traces = [
        Trace(name, np.sort(changes[name]), *np.array(sorted(visits[name])).reshape(-1, 2).T.copy())
        for name in sorted(changes.keys() | visits.keys())
    ]
    first = min(trace.visit_times[0] for trace in traces if len(trace.visit_times))
    last = max(times[-1] for trace in traces for times in (trace.changes, trace.visit_times) if len(times))
    if last - first > MOST_DAYS * DAY:
        raise TableError(
            f"The history runs from {plans.moment(first).date()} to {plans.moment(last).date()}, "
            "which is more than ten years. Is a year mistyped?"
        )
    return History(traces, rules.window_start(first), rules.window_start(last) + rules.window)


def _events(path: Path, columns: list[str]) -> Iterator[tuple[str, float, int]]:
    try:
        for line, row in read_table(path, columns):
            moment = parse_datestamp(row["time"].upper().removesuffix("UTC"))
            count = re.fullmatch(r"(\d{1,12})([.,]00?)?", row["count"] if "count" in columns else "1")
            if not row["repository"]:
                raise TableError(f"Line {line} names no repository.")
            if not moment:
                raise TableError(f"Line {line}: “{row['time']}” is not a time like 2026-01-31T09:30:00Z.")
            if not count:
                raise TableError(f"Line {line}: “{row['count']}” is not a count like 1234.")
            yield row["repository"], moment.timestamp(), int(count[1])
    except TableError as error:
        raise TableError(f"{path}: {error}") from None


def from_installation(chosen: QuerySet[Plan], windows: Sequence[Window], rules: Rules) -> History:
    """The updates that harvests have found, and the visits of `windows`, which are consecutive and newest first."""
    spans = {window.pk: (window.started_at.timestamp(), window.ended_at.timestamp()) for window in windows}
    standings = plans.load(chosen)
    # A busy repository's oldest updates are forgotten, and it would seem to have had none.
    remembered = [standing.rhythm.bursts[0, 0] for standing in standings if len(standing.rhythm.bursts) == MOST_BURSTS]
    start = min(max(remembered, default=0), spans[windows[0].pk][0])
    counted = Adjustment.objects.filter(window__in=spans, repository__in=chosen.values("pk"), new_visits__gt=0)
    visits = defaultdict(list)
    for pk, window, count in counted.values_list("repository", "window", "new_visits"):
        visits[pk].append((*spans[window], count))
    names = dict(chosen.values_list("pk", "repository__slug"))
    steps = (np.arange(MOMENTS_A_WINDOW) + 0.5) / MOMENTS_A_WINDOW
    traces = []
    for standing in sorted(standings, key=lambda standing: standing.key):
        starts, ends, counts = np.array(sorted(visits[standing.key])).reshape(-1, 3).T
        times = (starts[:, None] + np.outer(ends - starts, steps)).ravel()
        shares = counts.repeat(MOMENTS_A_WINDOW) / MOMENTS_A_WINDOW
        known = Standing(
            standing.key,
            given_period=standing.given_period,
            declared_period=standing.declared_period,
            pinned=standing.pinned,
            rest=standing.rest,
            rhythm=Rhythm(by_day=standing.rhythm.by_day),
        )
        updates = standing.rhythm.updates(rules.burst_gap)
        traces.append(Trace(names[standing.key], updates, times, shares, known))
    return History(traces, spans[windows[-1].pk][0], spans[windows[0].pk][1]).since(start)
