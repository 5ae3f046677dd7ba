"""What harvests have shown of when a repository changes, and its update period U."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from harvest.scheduling.core.profile import SLOT, Floats, fit, pending_after
from harvest.scheduling.core.rules import DAY

MOST_BURSTS = 600
MOST_BLIND_SPANS = 60
# A run of datestamps that lasts more than this many burst gaps is steady work, not one batch.
LONGEST_BURST = 36
# An update's weight falls to 1/e over this time, or over this many updates if they take longer.
MEMORY, MEMORY_IN_UPDATES = 14 * DAY, 12
# A record may appear this long after its datestamp. An older datestamp does not date the change.
LATENESS = DAY


def _no_spans() -> Floats:
    return np.empty((0, 2))


@dataclass
class Rhythm:
    bursts: Floats = field(default_factory=_no_spans)  # the first and last datestamp of each, oldest first
    blind: Floats = field(default_factory=_no_spans)  # spans that say nothing about the rate of updates
    since: float | None = None  # the history starts here
    until: float | None = None  # the last complete harvest
    by_day: bool = False  # its datestamps have no time of day
    _fitted: tuple[Floats, Floats | None] | None = field(default=None, repr=False)  # bursts, and their profile

    def observe(self, datestamps: Iterable[float], at: float, gap: float, *, rewritten: bool = False) -> None:
        """Takes in a complete harvest, with the datestamps of the records whose content it found changed.

        NaN stands for an unreadable datestamp. `rewritten` says that most records changed: a harvest sees
        only the latest change of each, so earlier updates since the last harvest may be hidden.
        """
        found = list(datestamps)
        earliest = 0.0 if self.until is None else self.until - LATENESS - DAY * self.by_day
        dated = sorted(stamp for stamp in found if earliest < stamp <= at)
        if self.until is None:
            self.since = dated[0] if dated else at
        elif found and not dated:
            dated = [(self.until + at) / 2]
        elif dated and rewritten:
            self.overlook(self.until, dated[0])
        self.until = at
        if dated:
            self._add(dated, gap)

    def overlook(self, start: float, end: float) -> None:
        """Leaves a span out of the estimate, such as one in which the repository was failing or paused."""
        if len(self.blind):
            start = max(start, self.blind[-1, 1])
        if end > start:
            self.blind = np.vstack([self.blind, [start, end]])
        if len(self.blind) > MOST_BLIND_SPANS:
            self.since = max(self.since or 0.0, float(self.blind[0, 1]))
            self.blind = self.blind[1:]

    def updates(self, gap: float) -> Floats:
        """When each known update began, oldest first."""
        starts, ends = self.bursts.T
        steady = ends - starts > LONGEST_BURST * gap
        if not steady.any():
            return starts
        step = 3 * gap
        runs = [np.arange(end, start, -step)[: 4 * MOST_BURSTS] for start, end in self.bursts[steady]]
        return np.sort(np.concatenate([starts, *runs]))

    def period(self, gap: float, assumed: float) -> float | None:
        """U: time watched for each update seen, both weighted towards the present.

        None until there are two updates to go by, or a silence longer than the `assumed` period.
        """
        if self.since is None or self.until is None:
            return None
        updates = self.updates(gap)
        # The update that opens the history ends no wait that we know of.
        ages = self.until - updates[updates > self.since]
        blind = self.until - np.clip(self.blind, self.since, self.until)
        if len(blind):
            ages = ages[~((ages[:, None] < blind[:, 0]) & (ages[:, None] > blind[:, 1])).any(axis=1)]
        span = self.until - self.since
        if len(updates) < 2 or not len(ages):
            silence = span - float((blind[:, 0] - blind[:, 1]).sum())
            return silence if silence > assumed else None
        memory = max(MEMORY, ages[-MEMORY_IN_UPDATES] if len(ages) >= MEMORY_IN_UPDATES else span)
        watched = -np.expm1(-span / memory)
        if len(blind):
            watched -= np.diff(np.exp(-blind / memory)).sum()
        period = float(memory * watched / np.exp(-ages / memory).sum())
        return max(period, DAY if self.by_day else gap)

    def is_quiet(self) -> bool:
        """Whether its silence has lasted three times as long as any in the 90 days before."""
        if self.until is None or not len(self.bursts):
            return False
        last = self.bursts[-1, 1]
        recent = self.bursts[self.bursts[:, 1] > last - 90 * DAY]
        silence = self.until - last - np.diff(np.maximum(self.blind, last)).sum()
        return len(recent) >= 10 and bool(silence > 3 * (recent[1:, 0] - recent[:-1, 1]).max())

    def profile(self, gap: float) -> Floats | None:
        if self._fitted is None or self._fitted[0] is not self.bursts:
            self._fitted = self.bursts, fit(self.updates(gap), self.by_day)
        return self._fitted[1]

    def expected_lag(self, u: float, gap: float, now: float) -> float:
        """The age of the oldest update not yet harvested, if updates come by chance at the rate of the profile."""
        if self.until is None or now <= self.until:
            return 0.0
        away, profile = now - self.until, self.profile(gap)
        if profile is None:
            return float(away + u * np.expm1(-away / u))
        waits, pending = pending_after(self.until, profile, int(away // SLOT) + 1)
        behind = -np.expm1(-pending / u)  # the chance of an update by then
        return float(np.diff(np.minimum(waits, away)) @ (behind[1:] + behind[:-1]) / 2)

    def _add(self, datestamps: list[float], gap: float) -> None:
        kept = int(np.searchsorted(self.bursts[:, 1], datestamps[0] - gap))
        merged: list[list[float]] = []
        for start, end in sorted(self.bursts[kept:].tolist() + [[stamp, stamp] for stamp in datestamps]):
            if merged and start - merged[-1][1] <= gap:
                merged[-1][1] = max(merged[-1][1], end)
            else:
                merged.append([start, end])
        self.bursts = np.concatenate([self.bursts[:kept], merged])
        if len(self.bursts) > MOST_BURSTS:
            self.bursts = self.bursts[-MOST_BURSTS:]
            self.since = max(self.since or 0.0, float(self.bursts[0, 0]))
