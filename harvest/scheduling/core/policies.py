"""The policies. Limits, pins, rest and the budget are the scheduler's business, and hold under all of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from harvest.scheduling.core.rules import Rules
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


POLICIES: dict[str, type[Policy]] = {"hc": HC, "fixed": Fixed}
