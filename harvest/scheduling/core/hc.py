"""The H/C model of Wang, Liu and Zhang (2011), with guards that keep it from running away."""

from enum import IntFlag
from math import isclose, sqrt
from typing import NamedTuple

from harvest.scheduling.core.rules import Rules

STANDARD_ERRORS = 3
LEAST_W, MOST_W = 0.5, 2.0
LEAST_RATIO, MOST_RATIO = 0.5, 4.0  # of C to U
LEAST_RATIO_AT_USUAL_DEMAND = 0.9


class Guard(IntFlag):
    MERGED = 1  # too few visits to judge
    FIRST = 2  # no share to compare with yet
    NOISE = 4
    W_LIMIT = 8
    U_RANGE = 16
    LIMITS = 32
    REST = 64
    DRIFT = 128


class Share(NamedTuple):
    """A repository's visits in one window, and those of all repositories."""

    visits: int
    total: int

    @property
    def value(self) -> float:
        return self.visits / self.total if self.total else 0.0

    def differs_from(self, other: "Share") -> bool:
        """The pooled two-sample test of proportions."""
        pooled = (self.visits + other.visits) / (self.total + other.total)
        error = sqrt(pooled * (1 - pooled) * (1 / self.total + 1 / other.total))
        return abs(self.value - other.value) > STANDARD_ERRORS * error


class Step(NamedTuple):
    """One window's inputs and outputs for one repository, under the paper's names."""

    share: Share
    reference: Share | None
    u: float
    d: float
    w: float
    h: float
    previous_c: float
    c: float
    guards: Guard

    @property
    def ar(self) -> float:
        return self.c / self.previous_c - 1

    @property
    def next_reference(self) -> Share | None:
        # It stays put through noise, so that a slow trend adds up.
        return self.reference if self.guards & (Guard.MERGED | Guard.NOISE) else self.share


def busyness(u: float, u_min: float, u_max: float) -> float:
    """D: 1 for the repository that changes most often, 0 for the one that changes least."""
    return (u_max - u) / (u_max - u_min) if u_max > u_min else 0.5


def adjust(
    share: Share, reference: Share | None, usual: float, u: float, d: float, previous_c: float, rules: Rules
) -> Step:
    """`usual` is the repository's share in the long run."""
    if share.total < max(rules.least_visits, 1):
        return Step(share, reference, u, d, 1.0, previous_c, previous_c, previous_c, Guard.MERGED)
    w, guards = _change_in_demand(share, reference)
    h = previous_c + u * (1 - w)
    unguarded = d * h + (1 - d) * u
    near_u = min(max(unguarded, LEAST_RATIO * u), MOST_RATIO * u)
    # A rise shortens H by more than the fall back lengthens it, and where D is near 1 nothing pulls C back to U.
    # So C may be no shorter than one rise from the usual share would make it.
    earned = max(near_u, u * min(2 - share.value / usual, LEAST_RATIO_AT_USUAL_DEMAND)) if usual else near_u
    c = rules.limit(earned)
    for guard, before, after in (
        (Guard.U_RANGE, unguarded, near_u),
        (Guard.DRIFT, near_u, earned),
        (Guard.LIMITS, earned, c),
    ):
        if not isclose(before, after):
            guards |= guard
    return Step(share, reference, u, d, w, h, previous_c, c, guards)


def _change_in_demand(share: Share, reference: Share | None) -> tuple[float, Guard]:
    if reference is None:
        return 1.0, Guard.FIRST
    if not share.differs_from(reference):
        return 1.0, Guard.NOISE
    if not reference.visits:
        return MOST_W, Guard.W_LIMIT
    ratio = share.value / reference.value
    w = min(max(ratio, LEAST_W), MOST_W)
    return w, Guard(0) if w == ratio else Guard.W_LIMIT
