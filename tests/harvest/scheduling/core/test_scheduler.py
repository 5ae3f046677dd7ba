from math import isfinite

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harvest.scheduling.core.hc import Guard
from harvest.scheduling.core.policies import POLICIES
from harvest.scheduling.core.rules import DAY, HOUR, MINUTE, Rules
from harvest.scheduling.core.scheduler import Pace, Scheduler
from harvest.scheduling.core.standing import Standing

NOW = 1_800_000_000.0


def installation(periods, **rules):
    scheduler = Scheduler(Rules(**rules), Pace())
    standings = [Standing(key, given_period=period) for key, period in enumerate(periods, 1)]
    for standing in standings:
        scheduler.harvested(standing, [], NOW)
    return scheduler, standings


def close(scheduler, standings, counts):
    for standing, count in zip(standings, counts, strict=False):
        standing.visits += int(count)
    return scheduler.close_window(standings)


PERIODS = st.lists(st.sampled_from([HOUR, DAY]) | st.floats(1, 1000 * DAY), min_size=1, max_size=6)
COUNTS = st.lists(st.sampled_from([0, 0, 300, 30_000]) | st.integers(0, 10**9), min_size=6, max_size=6)


@settings(max_examples=150)
@given(PERIODS, st.lists(COUNTS, max_size=12), st.sampled_from(list(POLICIES)), st.none() | st.integers(1, 10**6))
@example([HOUR, DAY], [[0] * 6] * 3, "hc", None)
@example([DAY], [[300] * 6, [900] * 6], "hc", None)
@example([DAY] * 3, [[300] * 6, [900, 0, 0, 0, 0, 0]], "freshness", None)
@example([HOUR, 5 * HOUR, DAY], [[300] * 6, [30_000, *[300] * 5], [300] * 6], "hc", None)
def test_any_counts_give_finite_intervals_within_the_limits(periods, windows, policy, budget):
    scheduler, standings = installation(periods, policy=policy, budget=budget)
    rules = scheduler.rules
    for counts in windows:
        steps = close(scheduler, standings, counts)
        scheduler.review(standings, NOW)
        for standing, step in zip(standings, steps, strict=True):
            assert isfinite(step.h) and isfinite(step.ar) and 0.5 <= step.w <= 2 and 0 <= step.d <= 1
            assert step.u / 2 <= step.c <= 4 * step.u
            for period in (step.u, step.c, standing.interval, round(standing.due - NOW)):
                assert rules.shortest <= period <= rules.longest


@settings(max_examples=20)
@given(
    st.integers(0, 2**32),
    st.integers(3, 60),
    st.sampled_from([100, 1000, 20_000, 10**6]),
    st.sampled_from([0, 0.1, 0.2]),
)
def test_steady_noisy_demand_costs_little_more_than_harvesting_every_u(seed, size, visits, wobble):
    """The noise is that of counting, on top of which each share may wobble by up to a fifth from day to day."""
    random = np.random.default_rng(seed)
    scheduler, standings = installation(random.lognormal(np.log(DAY), 1.2, size))
    shares = random.permutation(1 / np.arange(1, size + 1))
    harvests = 0
    for _ in range(100):
        counts = random.poisson(visits * shares / shares.sum() * random.lognormal(0, wobble, size))
        harvests += sum(DAY / step.c for step in close(scheduler, standings, counts))
    assert harvests <= 1.25 * 100 * sum(DAY / standing.u for standing in standings)


def test_the_busiest_repository_recovers_from_a_spike():
    scheduler, standings = installation([HOUR, DAY])
    steps = [close(scheduler, standings, [visits, 10_000 - visits])[0] for visits in (1000, 1500, 1500, 1000)]
    assert [step.c / HOUR for step in steps] == pytest.approx([1, 0.5, 0.54, 0.9], abs=0.01)
    assert Guard.DRIFT in steps[-1].guards


def test_a_slow_trend_adds_up():
    scheduler, standings = installation([HOUR, DAY])
    changes = [close(scheduler, standings, [500 + gain, 500 - gain])[0].w for gain in range(0, 80, 10)]
    assert changes == pytest.approx([1] * 7 + [570 / 500])


def test_rising_from_nothing_counts_as_a_doubling():
    scheduler, standings = installation([HOUR, DAY])
    close(scheduler, standings, [0, 500])
    step = close(scheduler, standings, [100, 500])[0]
    assert (step.w, step.c, step.guards) == (2, HOUR / 2, Guard.W_LIMIT | Guard.U_RANGE)


def test_u_is_limited_before_d_is_worked_out():
    steps = close(*installation([DAY, 4 * DAY, 3000 * DAY]), [100, 100, 100])
    assert [step.d for step in steps] == [1, 0.5, 0]


def test_equal_periods_give_d_of_a_half():
    assert [step.d for step in close(*installation([DAY, DAY]), [100, 100])] == [0.5, 0.5]


def test_a_pin_is_not_stretched_but_is_paid_from_the_budget():
    scheduler, standings = installation([DAY] * 3, budget=28)
    standings[0].pinned = HOUR
    scheduler.review(standings, NOW)
    assert [standing.interval for standing in standings] == pytest.approx([HOUR, 12 * HOUR, 12 * HOUR], rel=0.001)


def test_an_outage_earns_no_spree():
    scheduler, standings = installation([HOUR] * 5, budget=120)
    for hours in range(0, 240, 6):
        scheduler.review(standings, NOW + hours * HOUR)
    assert standings[0].interval == pytest.approx(HOUR, rel=0.01)


def test_repositories_that_become_overdue_together_are_spread_out():
    scheduler, standings = installation([DAY] * 20, policy="fixed", fixed_interval=4 * HOUR)
    for standing in standings:
        standing.harvests, standing.due = 2, NOW + DAY
    scheduler.review(standings, NOW + 12 * HOUR)
    assert len({(standing.due - NOW) // MINUTE for standing in standings}) == 20
    assert max(standing.due for standing in standings) <= NOW + 13 * HOUR


def test_freshness_favours_what_is_read_even_when_demand_is_steady():
    scheduler, standings = installation([DAY, DAY], policy="freshness")
    close(scheduler, standings, [5000, 50])
    scheduler.review(standings, NOW)
    assert standings[1].interval > 5 * standings[0].interval
    assert sum(DAY / standing.interval for standing in standings) == pytest.approx(2, rel=0.001)


@pytest.mark.parametrize("days", [0.7, 1, 2.5])
def test_freshness_comes_just_after_a_nightly_batch(days):
    midnight = NOW // DAY * DAY
    scheduler, standing = Scheduler(Rules(policy="freshness"), Pace()), Standing(1)
    scheduler.harvested(standing, [midnight - night * DAY + 2 * HOUR for night in range(30)], midnight + 3 * HOUR)
    standing.interval = days * DAY
    time_of_day = (3 * HOUR + scheduler.policy.wait(standing, midnight + 3 * HOUR)) % DAY
    assert 2 * HOUR < time_of_day <= 3 * HOUR
