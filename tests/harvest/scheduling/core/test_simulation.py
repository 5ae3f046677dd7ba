from dataclasses import replace

import numpy as np
import pytest

from benchmarks.workloads import Skew, workload
from harvest.scheduling.core.policies import POLICIES
from harvest.scheduling.core.rules import DAY, HOUR, Rules
from harvest.scheduling.core.simulation import History, Trace, measure, simulate


def mixed(repositories, days):
    return workload(Skew(np.geomspace(300, 300_000, 50), 0.9, 0.9), "mixed", True, 0, repositories, days)


def test_lag_and_missed_are_means_over_visits():
    trace = Trace("a", np.array([10.0, 20, 50]), np.array([5.0, 30, 40, 60]), np.array([1.0, 2, 1, 4]))
    outcome = measure(History([trace], 0, DAY), [np.array([40.0])])
    assert (outcome.lag, outcome.missed) == ((2 * 20 + 4 * 10) / 8, (2 * 2 + 4 * 1) / 8)


@pytest.mark.parametrize("policy", POLICIES)
def test_a_policy_cannot_see_the_future(policy):
    history = mixed(10, 14)
    fork = history.start + 7.5 * DAY
    other = [
        replace(t, changes=t.changes[t.changes < fork], visit_counts=np.where(t.visit_times < fork, t.visit_counts, 9))
        for t in history.traces
    ]
    one, two = (
        np.concatenate(simulate(replace(history, traces=traces), Rules(policy=policy, budget=20)).harvests)
        for traces in (history.traces, other)
    )
    assert one[one < fork].tolist() == two[two < fork].tolist()
    assert (one.tolist() == two.tolist()) == (policy == "fixed")


@pytest.fixture(scope="module")
def outcomes():
    history = mixed(30, 45)
    return history, {policy: simulate(history, Rules(policy=policy, budget=30)) for policy in POLICIES}


@pytest.mark.parametrize("policy", POLICIES)
def test_a_policy_keeps_within_five_percent_of_its_budget_over_any_thirty_days(outcomes, policy):
    history, by_policy = outcomes
    times = np.sort(np.concatenate(by_policy[policy].harvests))
    starts = np.arange(history.start, history.end - 30 * DAY, HOUR)
    assert times.searchsorted(starts + 30 * DAY) - times.searchsorted(starts) == pytest.approx(900, rel=0.05)


def test_freshness_beats_the_others_at_an_equal_budget(outcomes):
    hc, fixed, freshness = outcomes[1].values()
    assert 2 * freshness.lag < min(hc.lag, fixed.lag)
    assert 1.5 * freshness.missed < min(hc.missed, fixed.missed)
