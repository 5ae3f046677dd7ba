"""Simulated histories of changes and visits, for comparing harvest policies.

Sizes are drawn from real endpoints, and usage follows size as it does in real repositories. The traces hold no
times, so how often and when a repository changes, and when its readers come, are assumptions made here.
"""

import csv
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from harvest.scheduling.core.rules import DAY, HOUR, MINUTE
from harvest.scheduling.core.simulation import History, Trace

START = datetime(2026, 1, 5, tzinfo=UTC).timestamp()  # a Monday
VISITS_A_DAY = 20_000


@dataclass
class Skew:
    sizes: np.ndarray
    slope: float  # of log usage on log size
    scatter: float  # around that line

    @classmethod
    def read(cls, traces: Path) -> "Skew":
        with open(traces / "ramp-2019.csv", encoding="utf-8", newline="") as file:
            size, usage = np.log([(float(row["countItems"]), float(row["sumCcd"])) for row in csv.DictReader(file)]).T
        line = np.polyfit(size, usage, 1)
        return cls(np.loadtxt(traces / "endpoint-sizes.txt"), line[0], (usage - np.polyval(line, size)).std())


def at_random(random: np.random.Generator, a_day: float, first: int, last: int) -> np.ndarray:
    return random.uniform(first * DAY, last * DAY, random.poisson(a_day * (last - first)))


def in_office_hours(random: np.random.Generator, a_day: float, first: int, last: int) -> np.ndarray:
    """Monday to Friday, for eight hours from between 7 and 10 o'clock. One change in twenty comes at any time."""
    days = np.arange(first, last)
    count = random.poisson(0.95 * a_day * len(days))
    hours = random.uniform(7, 10) + random.uniform(0, 8, count)
    at_work = random.choice(days[days % 7 < 5], count) * DAY + hours * HOUR
    return np.append(at_work, at_random(random, 0.05 * a_day, first, last))


def in_nightly_batches(random: np.random.Generator, a_day: float, first: int, last: int) -> np.ndarray:
    """At its own time between 22 and 6 o'clock, give or take ten minutes, after each day that brought a change."""
    days = np.arange(first, last)
    days = days[random.poisson(a_day, len(days)) > 0]
    return days * DAY + random.uniform(-2, 6) * HOUR + random.normal(0, 10 * MINUTE, len(days))


HABITS = {"random": at_random, "office": in_office_hours, "nightly": in_nightly_batches}
KINDS = (*HABITS, "mixed")


def workload(
    skew: Skew, kind: str, bursty: bool, seed: int, repositories: int = 250, days: int = 100, days_before: int = 60
) -> History:
    """`days_before` is how far back the datestamps go that a first harvest finds."""
    random = np.random.default_rng(seed)
    sizes = random.choice(skew.sizes, repositories)
    usage = sizes**skew.slope * random.lognormal(0, skew.scatter, repositories)
    # A repository of median size changes every other day; one a hundred times as large, ten times as often.
    rates = np.clip(0.5 * np.sqrt(sizes / np.median(skew.sizes)) * random.lognormal(0, 1, repositories), 1 / 60, 48)
    hours = np.arange(days * 24)
    # Readers come most in the afternoon, and less at weekends.
    readers = (1 + 0.6 * np.cos((hours - 14) / 24 * 2 * np.pi)) * np.where(hours // 24 % 7 < 5, 1, 0.6)
    readers *= VISITS_A_DAY / 24 / readers.mean()
    traces = []
    for number in range(repositories):
        habit = list(HABITS.values())[number % 3] if kind == "mixed" else HABITS[kind]
        time_zone = random.integers(-8, 10) * HOUR
        changes = np.sort(habit(random, rates[number], -days_before - 1, days + 1)) - time_zone
        changes = changes[(changes > -days_before * DAY) & (changes < days * DAY)]
        expected = readers * usage[number] / usage.sum()
        # Every 50 days or so, 3 to 30 times the usual interest for 1 to 5 days.
        for _ in range(random.poisson(days / 50) if bursty else 0):
            began = random.integers(len(hours))
            expected[began : began + random.integers(24, 121)] *= 3 * 10 ** random.random()
        counts = random.poisson(expected)
        times = (hours + random.random(len(hours))) * HOUR
        traces.append(Trace(f"r{number}", START + changes, START + times[counts > 0], counts[counts > 0] * 1.0))
    return History(traces, START, START + days * DAY)
