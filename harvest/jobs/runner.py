"""Runs many jobs at once on threads. Harvests mostly wait, and a process for each would not fit in memory."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

from django.db import DatabaseError, Error, InterfaceError, OperationalError, connection, connections
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from harvest.jobs.kinds import KINDS
from harvest.jobs.lease import PROGRESS, Lease, LeaseLost
from harvest.jobs.queue import claim
from harvest.jobs.registry import reclaim, registered
from harvest.models import Job, Repository, Worker

NETWORK_SLOTS = 128
LOCAL_SLOTS = 2
POLL_SECONDS = 0.5

logger = logging.getLogger(__name__)

_RESTING = Q(kind__in=[Job.HARVEST, Job.SWEEP]) & ~Q(repository__status=Repository.Status.ACTIVE)


class Runner:
    def __init__(self, worker: Worker, jobs: QuerySet[Job], slots: int) -> None:
        self.worker = worker
        self.running: dict[Future[str | None], Lease] = {}
        self._jobs, self._slots = jobs, slots
        self._threads = ThreadPoolExecutor(NETWORK_SLOTS + LOCAL_SLOTS, thread_name_prefix="job")

    def claim(self, most: int = NETWORK_SLOTS) -> None:
        reclaim()
        if not self._jobs.filter(status=Job.Status.ASSIGNED).exists():
            return
        for kinds, slots in (_kinds(asking=True), self._slots), (_kinds(asking=False), LOCAL_SLOTS):
            free = min(most, slots - sum(lease.job.kind in kinds for lease in self.running.values()))
            taken = set()
            for job in self._claimable().filter(kind__in=kinds)[: 4 * free]:
                if free and (not job.endpoint or job.endpoint not in taken) and self._start(job):
                    taken.add(job.endpoint)
                    free -= 1

    def tend(self) -> None:
        """Waits a moment, records the slices that have ended, and stops those that should."""
        if not self.running:
            time.sleep(POLL_SECONDS)
            return
        for future in wait(self.running, POLL_SECONDS).done:
            _record(future, self.running[future])
            del self.running[future]  # only now, so that it is recorded again if the database was away
        leased = set(self.worker.jobs.filter(status=Job.Status.ONGOING).exclude(_RESTING).values_list("pk", "slices"))
        for lease in self.running.values():
            if (lease.job.pk, lease.job.slices) not in leased:
                lease.interrupt()

    def recover(self) -> None:
        """After an outage: frees any job whose claim was committed without our hearing of it."""
        known = [lease.job.pk for lease in self.running.values()]
        self.worker.jobs.filter(status=Job.Status.ONGOING).exclude(pk__in=known).update(
            status=Job.Status.ASSIGNED, worker=None
        )

    def stop(self) -> None:
        for lease in self.running.values():
            lease.interrupt()
        self._threads.shutdown()
        with suppress(Error):  # a lease ends with its worker in any case
            for future, lease in self.running.items():
                _record(future, lease)

    def _claimable(self) -> QuerySet[Job]:
        ongoing = Job.objects.filter(status=Job.Status.ONGOING)
        return (
            self._jobs.filter(status=Job.Status.ASSIGNED, not_before__lte=timezone.now())
            .exclude(_RESTING)
            .exclude(endpoint__in=ongoing.exclude(endpoint="").values("endpoint"))
            .exclude(repository__in=ongoing.exclude(repository=None).values("repository"))
            .select_related("repository")
            .order_by("not_before", "pk")
        )

    def _start(self, job: Job) -> bool:
        now = timezone.now()
        if job.is_scheduled and job.repository and job.repository.is_quiet(now):
            Job.objects.filter(pk=job.pk).update(not_before=job.repository.after_quiet_hours(now))
            return False
        handler = import_string(KINDS[job.kind].handler)
        if lease := claim(job, self.worker):
            self.running[self._threads.submit(_work, handler, lease)] = lease
        return lease is not None


@contextmanager
def running(jobs: QuerySet[Job], slots: int = NETWORK_SLOTS) -> Iterator[Runner]:
    with registered(Worker.Role.RUNNER) as worker:
        runner = Runner(worker, jobs, slots)
        try:
            yield runner
        finally:
            runner.stop()


def run_until_closed(
    jobs: Collection[Job], report: Callable[[QuerySet[Job]], None] | None = None, slots: int = NETWORK_SLOTS
) -> list[Job]:
    """Runs jobs here, or waits while another worker does, and returns them as they end.

    It does not wait for one that is paused, or that its repository has put off.
    """
    ours = Job.objects.filter(pk__in=[job.pk for job in jobs]).select_related("repository").order_by("pk")
    with running(ours, slots) as runner:
        while runner.running or ours.open().exclude(_RESTING).filter(not_before__lte=timezone.now()).exists():
            if len(runner.running) < len(jobs):
                runner.claim()
            runner.tend()
            if report:
                report(ours.only("status", "received", "expected", "repository__slug"))
    return list(ours.all())


def is_outage(error: BaseException) -> bool:
    """Whether PostgreSQL is out of reach, as in a restart or a failover. That is no fault of a job."""
    # psycopg2 reports a connection that is cut as any of these three, with no code from the server.
    if connection.vendor != "postgresql" or type(error) not in (DatabaseError, InterfaceError, OperationalError):
        return False
    code = getattr(error.__cause__, "pgcode", "")
    return code is None or code.startswith(("08", "57P"))


def _kinds(asking: bool) -> list[str]:
    return [kind.name for kind in KINDS.values() if kind.asks_repository == asking]


def _work(handler: Callable[[Lease], str | None], lease: Lease) -> str | None:
    try:
        return handler(lease)
    finally:
        connections.close_all()


def _record(future: Future[str | None], lease: Lease) -> None:
    with suppress(LeaseLost):
        if isinstance(error := future.exception(), LeaseLost):
            return
        if error and is_outage(error):
            lease.job.refresh_from_db(fields=PROGRESS)  # as last committed
            lease.release()
        elif error:
            _fail(lease, error)
        elif outcome := future.result():
            lease.finish(outcome)
        else:
            lease.release()


def _fail(lease: Lease, error: BaseException) -> None:
    job = lease.job
    job.refresh_from_db(fields=["checkpoint", "added", "updated", "deleted"])  # as last committed
    if isinstance(error, Error | OSError):
        job.problem = f"The portal could not write its own data: {error}"
        job.advice = "Check the database and the free disk space. What was stored before is safe."
    else:
        logger.error("%s crashed", job, exc_info=error)
        job.problem, job.advice = f"Unexpected error: {error!r}", "The log has the traceback. Please report it."
    lease.finish(Job.Outcome.INCOMPLETE)
