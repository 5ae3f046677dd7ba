from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from harvest.oai.datestamps import format_datestamp
from harvest.scheduling import histories, plans
from harvest.scheduling.core.rules import HOUR, Rules
from harvest.scheduling.core.simulation import History, Outcome, simulate
from harvest.scheduling.models import Options, Plan, Window
from harvest.tables import TableError, csv_lines, save_lines


class Command(BaseCommand):
    help = "Replays a history of changes and visits under a harvest policy. Without files, the installation's own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--changes", type=Path, metavar="FILE", help="CSV: repository,time")
        parser.add_argument("--visits", type=Path, metavar="FILE", help="CSV: repository,time,count")
        parser.add_argument("--policy", choices=Options.Policy.values, help="without it, all are compared")
        parser.add_argument("--budget", type=float, metavar="N", help="harvests a day")
        parser.add_argument("--harvests-out", type=Path, metavar="FILE", help="CSV to write: repository,time")

    def handle(self, *args: Any, **options: Any) -> None:
        budget, out = options["budget"], options["harvests_out"]
        if budget is not None and not 0 < budget < 1e9:
            raise CommandError("--budget is a number of harvests a day, above 0.")
        if out and not options["policy"]:
            raise CommandError("--harvests-out needs a --policy.")
        if out and out.resolve() in [options[name].resolve() for name in ("changes", "visits") if options[name]]:
            raise CommandError(f"--harvests-out would overwrite the history in {out}.")
        rules = Options.current().rules
        history = self._history(options["changes"], options["visits"], rules)
        rules = replace(rules, budget=budget or (None if options["visits"] else rules.budget))
        visits = sum(trace.visit_counts.sum() for trace in history.traces)
        self.stdout.write(f"{len(history.traces):,} repositories, {history.days:.4g} days, {visits:,.0f} visits\n\n")
        self.stdout.write(f"{'policy':<10}{'harvests a day':>16}{'lag, hours':>12}{'missed':>10}")
        for policy in [options["policy"]] if options["policy"] else Options.Policy.values:
            outcome = simulate(history, replace(rules, policy=policy))
            self.stdout.write(
                f"{policy:<10}{outcome.harvests_a_day:>16.1f}{outcome.lag / HOUR:>12.3f}{outcome.missed:>10.3f}"
            )
            if rules.budget and (off := outcome.off_budget(history, rules.budget)) > 0.05:
                self.stderr.write(
                    f"{policy} missed the budget of {rules.budget:g} a day by up to {off:.0%} over "
                    f"{min(history.days, 30):.3g} days. The limits on intervals may forbid it, or the harvests come "
                    "in lumps: the first of every repository, or batches that all run on one day of the week."
                )
            if out:
                self._write(out, history, outcome)

    def _history(self, changes: Path | None, visits: Path | None, rules: Rules) -> History:
        if changes and visits:
            try:
                return histories.from_files(changes, visits, rules)
            except TableError as error:
                raise CommandError(error) from None
        if changes or visits:
            raise CommandError("Give both --changes and --visits, or neither.")
        windows = list(Window.objects.all())
        if not any(window.visits for window in windows) or not Plan.objects.active().exists():
            raise CommandError("There is nothing to replay until a window with visits has closed.")
        return histories.from_installation(Plan.objects.active(), windows, rules)

    def _write(self, path: Path, history: History, outcome: Outcome) -> None:
        harvests = sorted(
            (time, trace.name) for trace, times in zip(history.traces, outcome.harvests, strict=True) for time in times
        )
        rows = ((name, format_datestamp(plans.moment(time))) for time, name in harvests)
        try:
            save_lines(path, csv_lines(["repository", "time"], rows))
        except TableError as error:
            raise CommandError(error) from None
