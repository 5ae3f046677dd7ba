"""When in the week a repository changes: office hours, a nightly batch, or at any time.

A profile is a time of day, smoothed, times a weight for each day of the week. How much smoothing each takes is chosen
by leave-one-out likelihood, so a repository is credited with no more habit than its updates bear out.
"""

import numpy as np
from numpy.typing import NDArray

from harvest.scheduling.core.rules import DAY, MINUTE, WEEK

Floats = NDArray[np.float64]

SLOT = 15 * MINUTE
SLOTS_A_DAY, SLOTS_A_WEEK = int(DAY / SLOT), int(WEEK / SLOT)
NEWEST = 300  # updates to go by
# A habit must make the updates this much more likely (as a logarithm) than no habit does.
EVIDENCE = 1.5
# Every habit is broken now and then.
OFF_HABIT = 0.05


def _kernel(width: float) -> Floats:
    apart = np.abs(np.subtract.outer(np.arange(SLOTS_A_DAY), np.arange(SLOTS_A_DAY)))
    bell = np.exp(-0.5 * (np.minimum(apart, SLOTS_A_DAY - apart) / width) ** 2)
    return bell / bell[0].mean()


KERNELS = np.array([_kernel(width) for width in (0.6, 1.5, 4, 10)])  # widths in slots
DAY_PRIORS = np.array([[0.3], [2.0]])  # updates imagined on each day of the week


def fit(updates: Floats, by_day: bool = False) -> Floats | None:
    """The rate of updates in each slot of the week, with a mean of 1, or None if it is even.

    Slot 0 starts at any multiple of a week since 1970.
    """
    updates = updates[-NEWEST:]
    if len(updates) < 3 or updates[-1] - updates[0] < 1.5 * DAY:
        return None
    slots = (updates // SLOT).astype(int) % SLOTS_A_WEEK
    hours = None if by_day else _time_of_day(slots % SLOTS_A_DAY)
    # The repository's own day is the one with its busiest time in the middle.
    midnight = 0 if hours is None else int(hours.argmax()) - SLOTS_A_DAY // 2
    day_of = (np.arange(SLOTS_A_WEEK) - midnight) // SLOTS_A_DAY % 7
    # Until each day has come round twice, a day without updates may just not have come.
    days = _day_of_week(day_of[slots]) if updates[-1] - updates[0] > 2 * WEEK - DAY else None
    if hours is None and days is None:
        return None
    profile = np.ones(SLOTS_A_WEEK) if hours is None else np.tile(hours, 7)
    return profile if days is None else profile * days[day_of]


def pending_after(moment: float, profile: Floats, slots: int) -> tuple[Floats, Floats]:
    """Times from `moment` to itself and to the ends of the next slots, and the updates expected by each, times U."""
    first = int(moment // SLOT)
    waits = np.arange(first, first + slots + 1) * SLOT - moment
    waits[0] = 0
    pending = np.zeros(slots + 1)
    pending[1:] = np.tile(profile, slots // SLOTS_A_WEEK + 2)[first % SLOTS_A_WEEK :][:slots] * (waits[1:] - waits[:-1])
    return waits, pending.cumsum()


def _time_of_day(slots: np.ndarray) -> Floats | None:
    total = len(slots)
    counts = np.bincount(slots, minlength=SLOTS_A_DAY).astype(float)
    smoothed = KERNELS @ counts
    even = OFF_HABIT + 0.5 / total
    left_out = even + (1 - even) * np.maximum(smoothed - KERNELS[:, :1, 0], 0) / (total - 1)
    return _likeliest(even + (1 - even) * smoothed / total, left_out, counts)


def _day_of_week(days: np.ndarray) -> Floats | None:
    counts = np.bincount(days, minlength=7).astype(float)
    total = len(days) + 7 * DAY_PRIORS
    left_out = 7 * (np.maximum(counts - 1, 0) + DAY_PRIORS) / (total - 1)
    return _likeliest(7 * (counts + DAY_PRIORS) / total, left_out, counts)


def _likeliest(candidates: Floats, left_out: Floats, counts: Floats) -> Floats | None:
    likelihoods = np.log(left_out) @ counts
    return candidates[likelihoods.argmax()] if likelihoods.max() > EVIDENCE else None
