"""The policies. Limits, pins, rest and the budget are the scheduler's business, and hold under all of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from harvest.scheduling.core.profile import SLOT, SLOTS_A_WEEK, pending_after
from harvest.scheduling.core.rules import DAY, WEEK, Rules
from harvest.scheduling.core.standing import Standing


class Policy(ABC):
    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @abstractmethod
    def interval(self, standing: Standing) -> float:
        """The mean time between harvests. A budget stretches those of all repositories by one factor."""

    def wait(self, standing: Standing, harvested: float) -> float:
        """How long after its last harvest the next should come, given `standing.interval`."""
        return standing.interval

    def budget(self, standings: Sequence[Standing]) -> float | None:
        """Harvests a day, or None to take the intervals as they are."""
        return self.rules.budget


class HC(Policy):
    def interval(self, standing: Standing) -> float:
        return self.rules.limit(standing.ratio * standing.u)


class Fixed(Policy):
    def interval(self, standing: Standing) -> float:
        return self.rules.fixed_interval


class Freshness(Policy):
    """Harvests when demand × updates pending × (time until as many again) ^ PATIENCE reaches a price.

    A harvest takes pending updates off readers' hands until the next one, so it is worth most where many read, and
    just after a batch or at the end of an office day. The price is the same for all, and is set by the budget.
    """

    # 1 would give the fewest missed updates, and 2 the least lag where changes are rare.
    PATIENCE = 1.3

    def interval(self, standing: Standing) -> float:
        # One imagined visit keeps a repository that nobody has read yet in the running.
        return (standing.u / (standing.demand + 1)) ** (1 / (1 + self.PATIENCE))

    def wait(self, standing: Standing, harvested: float) -> float:
        profile = standing.rhythm.profile(self.rules.burst_gap)
        if profile is None:
            return standing.interval
        slots = int(min(self.rules.longest, standing.interval + WEEK) // SLOT) + 2
        waits, pending = pending_after(harvested, profile, 2 * slots + SLOTS_A_WEEK)
        until_as_many = np.interp(2 * pending[:slots], pending, waits) - waits[:slots]
        # Scaled so that with an even profile it is the wait itself.
        worth = (pending[:slots] * np.maximum(until_as_many, 0) ** self.PATIENCE) ** (1 / (1 + self.PATIENCE))
        first = int((worth >= standing.interval).argmax()) or slots - 1
        if first == 1:  # sooner than the profile can tell times apart
            return float(np.interp(standing.interval, worth[:2], waits[:2]))
        # The price may be reached halfway through a batch. With the harvest after next where it would then
        # fall, take the moment before it that spares readers the most waiting.
        after_next = waits[first] + until_as_many[first]
        return float(waits[(pending[:slots] * (after_next - waits[:slots])).argmax()])

    def budget(self, standings: Sequence[Standing]) -> float | None:
        return self.rules.budget or sum(DAY / (standing.pinned or standing.u) for standing in standings)


POLICIES: dict[str, type[Policy]] = {"hc": HC, "fixed": Fixed, "freshness": Freshness}
