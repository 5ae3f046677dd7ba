"""A validation's results, for the page, the command and the CSV."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.utils.translation import gettext

from harvest.metadata.guidelines.checks import WEIGHTS, Check, Tally
from harvest.metadata.guidelines.records import RECORD_CHECKS
from harvest.paging import pages
from harvest.quality.endpoint import ENDPOINT_CHECKS
from harvest.quality.models import Validation
from harvest.tables import csv_lines

SAMPLES = 5


@dataclass
class Result:
    validation: Validation
    check: Check[Any]
    checked: int
    failed: int
    detail: str = ""  # of an endpoint's failure

    @property
    def tally(self) -> Tally:
        return Tally(self.check.level, self.checked, self.failed)

    def failures(self) -> Iterator[tuple[str, str]]:
        """Each record's OAI identifier and the value at fault."""
        for page in pages(self.validation.findings.filter(check_name=self.check.name), 10):
            for batch in page:
                yield from batch.read().items()

    def samples(self) -> list[tuple[str, str]]:
        return list(islice(self.failures(), SAMPLES))


def results_of(validation: Validation) -> tuple[list[Result], list[Result]]:
    """Of the endpoint's checks and of the records', the gravest failures first."""
    endpoint, records = [], []
    for check in ENDPOINT_CHECKS[validation.profile]:
        verdict = validation.endpoint_verdicts.get(check.name)
        has_failed = isinstance(verdict, str)
        endpoint.append(
            Result(validation, check, int(verdict is not None), int(has_failed), verdict if has_failed else "")
        )
    for record_check in RECORD_CHECKS[validation.profile]:
        records.append(Result(validation, record_check, *validation.tallies.get(record_check.name, (0, 0))))
    return sorted(endpoint, key=_gravity), sorted(records, key=_gravity)


def _gravity(result: Result) -> tuple[bool, bool, int, int]:
    return not result.failed, not result.checked, -WEIGHTS[result.check.level], -result.failed


def report_csv(validation: Validation, check_name: str = "") -> Iterator[str]:
    """A line for each failure, of all checks or of one."""

    def rows() -> Iterator[list[str]]:
        endpoint, records = results_of(validation)
        for result in endpoint + records:
            check = result.check
            if result.failed and check_name in ("", check.name):
                title, fix = gettext(check.title), gettext(check.fix)
                for identifier, value in [("", result.detail)] if result in endpoint else result.failures():
                    yield [check.name, check.level, title, identifier, value, fix]

    return csv_lines(["check", "level", "rule", "oai_identifier", "value", "how_to_fix"], rows())
