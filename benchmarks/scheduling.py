"""Compares the harvest policies on simulated workloads: python -m benchmarks.scheduling CORPUS

Nothing here is timed, so a given seed gives the same figures on any machine. The exit status is 1 if, on a mixed
workload, `freshness` has more than a third of the lag or half the missed updates of the better of the other two, or
if any policy strays more than 5% from the budget over 30 days.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from benchmarks.workloads import KINDS, Skew, workload
from harvest.scheduling.core.rules import HOUR, Rules
from harvest.scheduling.core.simulation import History, simulate

POLICIES = ("fixed", "hc", "freshness")


def run(history: History, policy: str, budget: float) -> tuple[float, float, float]:
    """Lag in hours, missed updates, and the furthest that any 30 days were from the budget."""
    outcome = simulate(history, Rules(policy=policy, budget=budget))
    return outcome.lag / HOUR, outcome.missed, outcome.off_budget(history, budget)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds traces/")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    parser.add_argument("--budget", type=float, default=250, help="harvests a day")
    parser.add_argument("--days-before", type=int, default=60, help="of datestamps that a first harvest finds")
    options = parser.parse_args()
    skew = Skew.read(options.corpus / "traces")

    print("| changes | demand | lag, hours: fixed | hc | freshness | gain | missed: fixed | hc | freshness | gain |")
    print("|---|---|" + "--:|" * 8)
    is_met, furthest = True, 0.0
    for kind in options.kinds:
        for bursty in (False, True):
            histories = (workload(skew, kind, bursty, seed, days_before=options.days_before) for seed in options.seeds)
            results = np.array([[run(history, policy, options.budget) for policy in POLICIES] for history in histories])
            cells = [kind, "bursty" if bursty else "steady"]
            for measure, target in ((results[:, :, 0], 3), (results[:, :, 1], 2)):
                gains = measure[:, :2].min(axis=1) / measure[:, 2]
                cells += [*(f"{mean:.2f}" for mean in measure.mean(axis=0)), f"{gains.min():.1f}–{gains.max():.1f}×"]
                is_met &= kind != "mixed" or gains.min() >= target
            furthest = max(furthest, results[:, :, 2].max())
            print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nOver any 30 days, every policy was within {furthest:.1%} of the budget.")
    return 0 if is_met and furthest <= 0.05 else 1


if __name__ == "__main__":
    sys.exit(main())
