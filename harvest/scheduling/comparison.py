"""The policies side by side on this installation's history, cut down to what a page can wait for."""

from dataclasses import dataclass, replace
from datetime import datetime

from harvest.scheduling import histories, plans
from harvest.scheduling.core.rules import DAY
from harvest.scheduling.core.simulation import simulate
from harvest.scheduling.models import Options, Plan, Window

MOST_REPOSITORIES, MOST_WINDOWS, MOST_DAYS, MOST_HARVESTS = 60, 120, 28, 1500
SPENDING = (0.5, 1, 2)


@dataclass
class Trial:
    policy: Options.Policy
    budget: int | None
    harvests_a_day: float
    lag: float
    missed: float


@dataclass
class Comparison:
    trials: list[Trial]
    start: datetime
    end: datetime
    repositories: int
    sampled: int


def compare(options: Options, budget: int | None = None) -> Comparison | None:
    """Tries each policy around a budget, by default what is spent now. None while there is nothing to replay."""
    active = list(Plan.objects.active().order_by("-demand", "pk").values_list("pk", flat=True))
    if not active:
        return None
    size = min(len(active), MOST_REPOSITORIES)
    # At even steps from the most read to the least, which keeps the skew of demand.
    sample = [active[int((number + 0.5) * len(active) / size)] for number in range(size)]
    share = size / len(active)
    present = options.budget or max(round(Plan.objects.active().harvests_a_day()), 1)
    budget = budget or present

    # The present rate is replayed too, however low a budget was typed.
    reach = DAY * min(MOST_DAYS, MOST_HARVESTS / (max(budget, present) * share))
    windows = list(Window.objects.all()[:MOST_WINDOWS])
    windows = [window for window in windows if (windows[0].ended_at - window.ended_at).total_seconds() < reach]
    if not windows:
        return None
    rules = replace(options.rules, least_visits=max(round(options.least_visits * share), 1))
    history = histories.from_installation(Plan.objects.filter(pk__in=sample), windows, rules)
    history = history.since(history.end - reach)
    if not any(trace.visit_counts.sum() for trace in history.traces):
        return None

    budgets = dict.fromkeys([options.budget, *(max(round(budget * factor), 1) for factor in SPENDING)])
    trials = []
    for each in budgets:
        for policy in Options.Policy:
            outcome = simulate(history, replace(rules, policy=policy.value, budget=each and each * share))
            trials.append(Trial(policy, each, outcome.harvests_a_day / share, outcome.lag, outcome.missed))
    return Comparison(trials, plans.moment(history.start), plans.moment(history.end), len(active), size)
