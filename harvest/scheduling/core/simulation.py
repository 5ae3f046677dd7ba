"""Replays a history through the scheduler, which learns only what its own harvests and past windows show it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import ceil

import numpy as np

from harvest.scheduling.core.profile import Floats
from harvest.scheduling.core.rules import DAY, HOUR, Rules
from harvest.scheduling.core.scheduler import REVIEW_EVERY, Pace, Scheduler
from harvest.scheduling.core.standing import Standing


@dataclass
class Trace:
    """What happened at one repository. Times are in rising order."""

    name: str
    changes: Floats
    visit_times: Floats
    visit_counts: Floats
    known: Standing = field(default_factory=lambda: Standing(0))  # what people have said of it


@dataclass
class History:
    traces: Sequence[Trace]
    start: float
    end: float

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY

    def since(self, start: float) -> "History":
        """Without the visits before a later start."""
        start = max(start, self.start)
        traces = []
        for trace in self.traces:
            kept = trace.visit_times >= start
            traces.append(replace(trace, visit_times=trace.visit_times[kept], visit_counts=trace.visit_counts[kept]))
        return History(traces, start, self.end)


@dataclass
class Outcome:
    """`lag` and `missed` are means over readers' visits."""

    harvests: list[Floats]  # for each trace
    harvests_a_day: float
    lag: float  # the age of the oldest update not yet harvested
    missed: float  # the number of such updates

    def off_budget(self, history: History, budget: float) -> float:
        """The furthest that any 30 days, or the whole of a shorter history, were from a budget, as a share of it."""
        days = min(history.days, 30)
        times = np.sort(np.concatenate(self.harvests))
        starts = np.arange(history.start, history.end - days * DAY + 1, HOUR)
        spent = times.searchsorted(starts + days * DAY) - times.searchsorted(starts)
        return float(np.abs(spent / (days * budget) - 1).max())


def simulate(history: History, rules: Rules) -> Outcome:
    """Harvests take no time and never fail. Changes from before the start are found by a first harvest there."""
    scheduler = Scheduler(rules, Pace(repositories=len(history.traces)))
    standings = [deepcopy(trace.known) for trace in history.traces]
    harvests: list[list[float]] = [[] for _ in standings]
    seen = [0] * len(standings)

    def harvest(number: int, at: float) -> None:
        changes = history.traces[number].changes
        before, seen[number] = seen[number], int(changes.searchsorted(at, "right"))
        scheduler.harvested(standings[number], changes[before : seen[number]].tolist(), at)
        harvests[number].append(at)

    for number, standing in enumerate(standings):
        standing.key = number + 1
        harvest(number, history.start)
        if not seen[number]:
            harvests[number].clear()  # there was nothing to catch up with
    # The burst of first harvests is shared between the 30 days that include it and those that just miss it.
    scheduler.pace.balance -= sum(map(len, harvests)) / 2

    first_edge = rules.window_start(history.start) + rules.window
    edges = [history.start, *np.arange(first_edge, history.end, rules.window), history.end]
    visits = np.array([_visits_between(edges, trace) for trace in history.traces])
    for window, (start, end) in enumerate(pairwise(edges)):
        for now, until in pairwise(np.linspace(start, end, ceil((end - start) / REVIEW_EVERY) + 1).tolist()):
            scheduler.review(standings, now)
            for number, standing in enumerate(standings):
                while standing.due < until:
                    harvest(number, max(standing.due, now))
        for standing, count in zip(standings, visits[:, window].tolist(), strict=True):
            standing.visits += count
        scheduler.close_window(standings)
    return measure(history, [np.array(times) for times in harvests])


def measure(history: History, harvests: list[Floats]) -> Outcome:
    visits = lag = missed = 0.0
    for trace, times in zip(history.traces, harvests, strict=True):
        last_harvest = np.append(-np.inf, times)[times.searchsorted(trace.visit_times, "right")]
        harvested = trace.changes.searchsorted(last_harvest, "right")
        oldest_pending = np.append(trace.changes, np.inf)[harvested]
        visits += trace.visit_counts.sum()
        lag += float(trace.visit_counts @ np.maximum(trace.visit_times - oldest_pending, 0))
        missed += float(trace.visit_counts @ (trace.changes.searchsorted(trace.visit_times, "right") - harvested))
    visits = visits or 1.0
    return Outcome(harvests, sum(map(len, harvests)) / history.days, float(lag / visits), float(missed / visits))


def _visits_between(edges: Sequence[float], trace: Trace) -> Floats:
    so_far = np.append(0, trace.visit_counts.cumsum())[trace.visit_times.searchsorted(edges)]
    return np.diff(so_far.round().astype(int))
