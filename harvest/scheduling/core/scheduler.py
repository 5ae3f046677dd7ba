"""The scheduler that both the worker and a simulation drive."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, sqrt

import numpy as np

from harvest.scheduling.core import hc
from harvest.scheduling.core.policies import POLICIES
from harvest.scheduling.core.rules import DAY, HOUR, Rules
from harvest.scheduling.core.standing import Standing

REVIEW_EVERY = 6 * HOUR
REST_FACTOR = 10
# What is left of past demand after a window: half after about two.
DEMAND_KEPT = 0.7
# The same for its usual share of visits: half after about 14.
USUAL_KEPT = 0.95
# The pace changes by a factor of e when spending is off by this many days' budget plus this many harvests.
# What is owed beyond `MOST_OWED` times that is forgiven.
SLACK_DAYS, SLACK_HARVESTS, MOST_OWED = 0.6, 5, 3
# Fewer repositories than this do no harm by falling due together.
CROWD = 10
GOLDEN_RATIO = (sqrt(5) - 1) / 2


@dataclass
class Pace:
    """What the scheduler carries from one review to the next."""

    reviewed: float | None = None
    repositories: int = 0
    stretch: float = 1.0  # of the policy's intervals, to meet the budget
    balance: float = 0.0  # harvests that the budget allowed and that were not made


class Scheduler:
    def __init__(self, rules: Rules, pace: Pace) -> None:
        self.rules = rules
        self.pace = pace
        self.policy = POLICIES[rules.policy](rules)

    def harvested(
        self,
        standing: Standing,
        datestamps: Sequence[float],
        at: float,
        took: float | None = None,
        rewritten: bool = False,
    ) -> None:
        """Learns from a complete harvest and plans the next. `took` is given for a routine one."""
        standing.rhythm.observe(datestamps, at, self.rules.burst_gap, rewritten=rewritten)
        if standing.harvests:
            self.pace.balance -= 1
        standing.harvests += 1
        if took is not None:
            standing.rest = REST_FACTOR * took
        standing.not_before = 0.0
        self.estimate(standing)
        standing.interval = self._interval(standing)
        standing.due = self._due(standing)

    def estimate(self, standing: Standing) -> None:
        """Sets U from the best source there is."""
        assumed = standing.declared_period or DAY
        if standing.given_period:
            u, standing.u_source = standing.given_period, "given"
        elif learned := standing.rhythm.period(self.rules.burst_gap, assumed):
            u, standing.u_source = learned, "learned"
        else:
            u, standing.u_source = assumed, "declared" if standing.declared_period else "default"
        standing.u = self.rules.limit(u)

    def close_window(self, standings: Sequence[Standing]) -> list[hc.Step]:
        """Applies the H/C model to the `visits` of all active repositories. A review should follow."""
        total = sum(standing.visits for standing in standings)
        periods = [standing.u for standing in standings]
        u_min, u_max = min(periods, default=0), max(periods, default=0)
        steps = []
        for standing in standings:
            u, share = standing.u, hc.Share(standing.visits, total)
            previous_c = self.rules.limit(standing.ratio * u)
            d = hc.busyness(u, u_min, u_max)
            step = hc.adjust(share, standing.reference, standing.usual_share, u, d, previous_c, self.rules)
            steps.append(step._replace(guards=step.guards | hc.Guard.REST) if standing.rest > step.c else step)
            if hc.Guard.MERGED not in step.guards:
                kept = USUAL_KEPT if standing.reference else 0
                standing.usual_share = kept * standing.usual_share + (1 - kept) * share.value
                standing.reference, standing.ratio = step.next_reference, step.c / u
                standing.demand = DEMAND_KEPT * standing.demand + standing.visits
                standing.visits = 0
        return steps

    def review(self, standings: Sequence[Standing], now: float) -> None:
        """Fits the intervals of all active repositories to the budget, and plans their next harvests again."""
        pace = self.pace
        if budget := self.policy.budget(standings):
            slack = SLACK_DAYS * budget + SLACK_HARVESTS
            balance = pace.balance + budget * self._days_earned(standings, now)
            pace.balance = min(max(balance, -MOST_OWED * slack), MOST_OWED * slack)
            pace.stretch = self._stretch_to(budget * exp(pace.balance / slack), standings)
        else:
            pace.balance, pace.stretch = 0.0, 1.0
        pace.reviewed, pace.repositories = now, len(standings)
        for standing in standings:
            self.replan(standing, now)

    def replan(self, standing: Standing, now: float) -> None:
        standing.interval = self._interval(standing)
        due = self._due(standing)
        if standing.harvests and due < now:
            # Shorter intervals make many overdue at a stroke. One that was overdue already keeps its place.
            delay = (1 - self._phase(standing)) * min(standing.interval / 4, HOUR)
            due = max(due, min(standing.due, now + delay))
        standing.due = due

    def _days_earned(self, standings: Sequence[Standing], now: float) -> float:
        """Time in which harvests failed or did not run earns no budget, or it would be followed by a spree."""
        if self.pace.reviewed is None or not standings:
            return 0.0
        working = sum(standing.due > now - HOUR and not standing.not_before for standing in standings)
        return min(max(now - self.pace.reviewed, 0), 2 * REVIEW_EVERY) / DAY * working / len(standings)

    def _interval(self, standing: Standing) -> float:
        wanted = standing.pinned or self.rules.limit(self.policy.interval(standing) * self.pace.stretch)
        return max(wanted, standing.rest)

    def _due(self, standing: Standing) -> float:
        harvested = standing.rhythm.until
        if harvested is None:
            return standing.not_before
        if standing.pinned:
            wait = standing.pinned
        else:
            wait = self.policy.wait(standing, harvested)
            # Repositories that were registered together would otherwise stay in step for ever.
            wait = self.rules.limit(wait * self._phase(standing) if standing.harvests == 1 else wait)
        return max(harvested + max(wait, standing.rest), standing.not_before)

    def _phase(self, standing: Standing) -> float:
        """A number up to 1. Those of consecutive keys are evenly spread."""
        return 1 - standing.key * GOLDEN_RATIO % 1 if self.pace.repositories >= CROWD else 1.0

    def _stretch_to(self, harvests_a_day: float, standings: Sequence[Standing]) -> float:
        free = [standing for standing in standings if not standing.pinned]
        if not free:
            return 1.0
        harvests_a_day -= sum(DAY / self._interval(standing) for standing in standings if standing.pinned)
        wanted = np.array([self.policy.interval(standing) for standing in free])
        floors = np.maximum([standing.rest for standing in free], self.rules.shortest)
        low, high = self.rules.shortest / wanted.max(), self.rules.longest / wanted.min()
        while high > low * 1.0001:
            middle = sqrt(low * high)
            rate = (DAY / np.maximum(np.minimum(wanted * middle, self.rules.longest), floors)).sum()
            low, high = (middle, high) if rate > harvests_a_day else (low, middle)
        return float(high)
