from math import isfinite, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvest.scheduling.core.profile import SLOT, SLOTS_A_WEEK, fit
from harvest.scheduling.core.rhythm import MOST_BURSTS, Rhythm
from harvest.scheduling.core.rules import DAY, HOUR, MINUTE, WEEK

NOW = 3000 * WEEK
GAP = 5 * MINUTE


def seen(ages, **fields):
    rhythm = Rhythm(**fields)
    rhythm.observe([NOW - age for age in ages], NOW, GAP)
    return rhythm


def u(rhythm):
    return rhythm.period(GAP, DAY)


def test_a_burst_of_datestamps_is_one_update():
    batches = [night * DAY + second for night in range(30) for second in range(0, 7200, 20)]
    assert u(seen(batches)) == pytest.approx(DAY, rel=0.05)


def test_a_stream_that_never_pauses_is_not_one_update():
    assert u(seen(np.arange(0, 5 * DAY, MINUTE))) == pytest.approx(15 * MINUTE, rel=0.05)


def test_a_burst_that_two_harvests_share_is_one_update():
    rhythm = seen([MINUTE])
    rhythm.observe([NOW + MINUTE], NOW + HOUR, GAP)
    assert len(rhythm.updates(GAP)) == 1


def test_recent_history_weighs_more():
    daily, hourly = np.arange(0, 60 * DAY, DAY), np.arange(60 * DAY, 80 * DAY, HOUR)
    assert u(seen([*daily, *hourly])) > 0.75 * DAY


def test_silence_lengthens_the_estimate():
    rhythm = seen(np.arange(0, 30 * DAY, DAY))
    rhythm.observe([], NOW + 30 * DAY, GAP)
    assert u(rhythm) > 2.5 * DAY and rhythm.is_quiet()


def test_time_spent_failing_is_not_silence():
    rhythm = seen(np.arange(0, 30 * DAY, DAY))
    rhythm.overlook(NOW, NOW + 30 * DAY)
    rhythm.observe([], NOW + 30 * DAY, GAP)
    assert u(rhythm) == pytest.approx(DAY, rel=0.05) and not rhythm.is_quiet()


def test_a_repository_filled_once_long_ago_is_dormant():
    assert u(seen([400 * DAY])) == 400 * DAY


def test_a_change_under_a_useless_datestamp_still_counts():
    rhythm = seen([])
    for day, datestamp in enumerate([nan, NOW - 900 * DAY, NOW + 900 * DAY], 1):
        rhythm.observe([datestamp], NOW + day * DAY, GAP)
    assert (rhythm.updates(GAP) - NOW).tolist() == [0.5 * DAY, 1.5 * DAY, 2.5 * DAY]


def test_a_repository_that_rewrites_every_record_is_not_taken_for_as_slow_as_its_harvests():
    rhythm = seen([])
    for week in range(1, 9):
        rhythm.observe([NOW + week * WEEK - 6 * HOUR], NOW + week * WEEK, GAP, rewritten=True)
    assert u(rhythm) < DAY


def test_day_granularity_shows_nothing_faster_than_a_day():
    assert u(seen(np.arange(0, 9 * DAY, HOUR), by_day=True)) == DAY


HARVEST = st.tuples(
    st.floats(0, 90 * DAY), st.lists(st.floats(-900 * DAY, DAY) | st.just(nan)), st.booleans(), st.booleans()
)


@given(st.lists(HARVEST, min_size=1, max_size=8))
def test_any_harvests_give_a_usable_estimate(harvests):
    rhythm, now = Rhythm(), NOW
    for wait, offsets, rewritten, failed in harvests:
        if failed:
            rhythm.overlook(now, now + wait)
        now += wait
        rhythm.observe([now + offset for offset in offsets], now, GAP, rewritten=rewritten)
        assert u(rhythm) is None or (isfinite(u(rhythm)) and u(rhythm) > 0)
        assert (np.diff(rhythm.bursts.ravel()) >= 0).all()
        assert -1 < rhythm.expected_lag(DAY, GAP, now + DAY) <= DAY


def test_memory_is_bounded():
    rhythm = seen(np.arange(0, 5000 * HOUR, HOUR))
    assert len(rhythm.bursts) == MOST_BURSTS and u(rhythm) == pytest.approx(HOUR, rel=0.01)


def test_office_hours_are_found():
    random = np.random.default_rng(1)
    days = random.choice([day for day in range(56) if day % 7 < 5], 150)
    profile = fit(np.sort(NOW + days * DAY + random.uniform(9, 17, 150) * HOUR))
    times = np.arange(SLOTS_A_WEEK) * SLOT
    at_work = (times < 5 * DAY) & (abs(times % DAY - 13 * HOUR) <= 4 * HOUR)
    assert profile[at_work].sum() / profile.sum() > 0.8


def test_random_updates_are_seldom_credited_with_a_habit():
    random = np.random.default_rng(1)
    assert sum(fit(np.sort(random.uniform(0, 60 * DAY, 40))) is not None for _ in range(100)) < 15


def test_expected_lag_knows_that_the_batch_has_not_run_yet():
    rhythm = seen(np.arange(HOUR, 40 * DAY, DAY))
    assert rhythm.expected_lag(DAY, GAP, NOW + 20 * HOUR) < HOUR < seen([]).expected_lag(DAY, GAP, NOW + 20 * HOUR)
