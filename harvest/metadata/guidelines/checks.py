"""What a check is, and how the results of checks add up to a score."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

from harvest.metadata.fields import gettext_noop

Subject = TypeVar("Subject")

ERROR, WARNING, ADVICE = gettext_noop("error"), gettext_noop("warning"), gettext_noop("advice")
WEIGHTS = {ERROR: 5, WARNING: 2, ADVICE: 1}

# True is a pass and None "does not apply". A failure is the value at fault, or "" if one is missing.
Verdict = Literal[True] | str | None


@dataclass(frozen=True)
class Check(Generic[Subject]):
    name: str
    level: str
    title: str
    fix: str
    test: Callable[[Subject], Verdict]


class Tally(NamedTuple):
    level: str
    checked: int
    failed: int


def score(tallies: Iterable[Tally]) -> float | None:
    """From 0 to 100: the mean of each check's share of passes, weighted by its level."""
    shares = [(WEIGHTS[level], 1 - failed / checked) for level, checked, failed in tallies if checked]
    return 100 * sum(weight * share for weight, share in shares) / sum(w for w, _ in shares) if shares else None


def present(values: object) -> Verdict:
    return True if values else ""


def each(values: list[str], is_right: Callable[[str], object]) -> Verdict:
    return next((value or "(empty)" for value in values if not is_right(value)), True) if values else None


def some(values: list[str], is_right: Callable[[str], object]) -> Verdict:
    return True if any(map(is_right, values)) else "; ".join(values[:3])
