"""What a job's handler holds while it works."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from harvest.bulk import update
from harvest.models import Job, LogHead
from harvest.signals import job_finished

SLICE_SECONDS = 60
PROGRESS = (
    *("checkpoint", "seconds", "expected", "received", "added", "updated", "deleted", "requests", "repairs"),
    *("problem", "advice", "request", "reply"),
)


class LeaseLost(Exception):
    """The job was cancelled or given to another worker. Nothing more may be written for it."""


class Lease:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.interrupted = threading.Event()
        self.on_interrupt: Callable[[], None] | None = None  # ends a wait that the handler is in
        self._began = time.monotonic()
        self._seconds_before = job.seconds

    @property
    def should_yield(self) -> bool:
        return self.interrupted.is_set() or time.monotonic() - self._began > SLICE_SECONDS

    def interrupt(self) -> None:
        self.interrupted.set()
        if self.on_interrupt:
            self.on_interrupt()

    def postpone(self, until: datetime) -> None:
        """The next slice will not start sooner."""
        self.job.not_before = until

    @contextmanager
    def commit(self) -> Iterator[None]:
        """A transaction that also saves `job`'s checkpoint and counts, and commits only under the lease."""
        with transaction.atomic():
            # Every writer locks the log first, so that on PostgreSQL no two wait for each other.
            LogHead.lock()
            yield
            self._save()

    def release(self) -> None:
        """Ends the slice; the job goes to the back of the queue."""
        self._save(status=Job.Status.ASSIGNED, worker=None, not_before=max(self.job.not_before, timezone.now()))

    def finish(self, outcome: str) -> None:
        status = Job.Status.FAILED if outcome == Job.Outcome.INCOMPLETE else Job.Status.DONE
        with transaction.atomic():
            LogHead.lock()
            self._save(status=status, outcome=outcome, worker=None, finished_at=timezone.now())
            job_finished.send(Job, job=self.job)

    def _save(self, **changes: object) -> None:
        job = self.job
        job.seconds = self._seconds_before + time.monotonic() - self._began
        progress = {name: getattr(job, name) for name in PROGRESS}
        if not update(Job, progress | changes, id=job.pk, status=Job.Status.ONGOING.value, slices=job.slices):
            raise LeaseLost
        for name, value in changes.items():
            setattr(job, name, value)
