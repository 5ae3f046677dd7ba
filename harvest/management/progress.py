"""Jobs as a terminal shows them."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils import timezone

from harvest.models import Job

Report = Callable[[QuerySet[Job]], None]

BARS = 15
SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_display() -> Iterator[Report]:
    """Bars on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield now_and_then(_print_line)
        return
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=Console(stderr=True), transient=True
    ) as bars:
        tasks: dict[int, progress.TaskID] = {}

        def report(jobs: QuerySet[Job]) -> None:
            shown = {job.pk: job for job in [job for job in jobs if job.status == Job.Status.ONGOING][:BARS]}
            for pk in tasks.keys() - shown.keys():
                bars.remove_task(tasks.pop(pk))
            for pk, job in shown.items():
                if pk not in tasks:
                    tasks[pk] = bars.add_task(_slug(job), total=None)
                bars.update(tasks[pk], completed=job.received, total=job.expected)

        yield report


def now_and_then(report: Report) -> Report:
    last = time.monotonic()

    def when_due(jobs: QuerySet[Job]) -> None:
        nonlocal last
        if time.monotonic() - last > SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            report(jobs)

    return when_due


def _print_line(jobs: QuerySet[Job]) -> None:
    received, finished = sum(job.received for job in jobs), sum(not job.is_open for job in jobs)
    print(f"{received:,} records listed; {finished} of {len(jobs)} repositories finished", file=sys.stderr)


def summary(job: Job) -> str:
    state = job.get_outcome_display() or f"waiting until {timezone.localtime(job.not_before):%Y-%m-%d %H:%M %Z}"
    if job.is_open and job.repository and job.repository.status != job.repository.Status.ACTIVE:
        state = job.repository.status
    lines = [
        f"{_slug(job)}: {state}. {job.received:,} listed, {job.added:,} added, {job.updated:,} updated, "
        f"{job.deleted:,} deleted in {job.seconds:.1f} s.",
        ", ".join(f"{name} ({count:,})" for name, count in job.repairs.items()),
        job.problem,
        job.request and f"Request: {job.request}",
        job.advice,
    ]
    # A repository's words must not reach the terminal as control codes.
    return "\n  ".join("".join(filter(str.isprintable, line)) for line in lines if line)


def _slug(job: Job) -> str:
    return job.repository.slug if job.repository else ""
