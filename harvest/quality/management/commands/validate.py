from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from harvest.jobs.runner import run_until_closed
from harvest.metadata.guidelines import PROFILES
from harvest.metadata.guidelines.checks import ERROR
from harvest.quality.forms import ValidationForm
from harvest.quality.models import Validation
from harvest.quality.reports import Result, report_csv, results_of
from harvest.tables import TableError, save_lines


class Command(BaseCommand):
    help = (
        "Validates a repository against a guideline. Exits with 1 if it has errors, and 2 if it could not be checked."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("target", metavar="SLUG_OR_URL", help="a registered repository, or any base URL")
        parser.add_argument(
            "--profile", choices=PROFILES, default="openaire3", help="the guideline (default: openaire3)"
        )
        parser.add_argument(
            "--sample-size", default=1000, metavar="N", help="records to fetch if none are stored (default: 1000)"
        )
        parser.add_argument("--csv", type=Path, metavar="FILE", help="write every failure to this file")

    def handle(self, **options: Any) -> None:
        form = ValidationForm(options)
        if not form.is_valid():
            problems = (f"{name}: {message}" for name, messages in form.errors.items() for message in messages)
            raise CommandError("\n".join(problems), returncode=2)
        validation = form.save()
        assert validation.job
        [job] = run_until_closed([validation.job])
        validation.refresh_from_db()
        if validation.score is None:
            raise CommandError(job.problem or "The validation was cancelled.", returncode=2)
        results = self._report(validation)
        if path := options["csv"]:
            try:
                save_lines(path, report_csv(validation))
            except TableError as error:
                raise CommandError(error, returncode=2) from None
        if errors := sum(bool(result.failed) and result.check.level == ERROR for result in results):
            raise CommandError(f"Mandatory rules that are not met: {errors}.")

    def _report(self, validation: Validation) -> list[Result]:
        previous = validation.series()[1:2].first()
        self._say(
            f"{validation}: score {validation.score:.1f} of 100"
            + (f" (last time {previous.score:.1f})" if previous else "")
        )
        source = "stored" if validation.is_from_store else "sampled"
        self._say(f"{validation.records:,} {source} records, {validation.records_with_errors:,} with errors")
        endpoint, records = results_of(validation)
        for heading, results in (("Endpoint", endpoint), ("Records", records)):
            passed = sum(bool(result.checked) and not result.failed for result in results)
            unchecked = sum(not result.checked for result in results)
            self.stdout.write(f"\n{heading}: {passed} of {len(results)} rules met, {unchecked} not checked")
            for result in results:
                if result.failed:
                    extent = f"fails in {result.failed:,} of {result.checked:,}" if results is records else "fails"
                    self._say(f"  {result.check.level:<8}{result.check.title}: {extent}")
                    for sample in [(result.detail,)] if results is endpoint else result.samples()[:2]:
                        self._say(f"          {'  '.join(sample)}" if any(sample) else "")
                    self._say(f"          Fix: {result.check.fix}")
        return endpoint + records

    def _say(self, line: str) -> None:
        # A repository's text must not steer the terminal.
        if line:
            self.stdout.write("".join(c if c.isprintable() else " " for c in line))
