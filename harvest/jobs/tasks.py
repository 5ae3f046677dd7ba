"""The django-q2 tasks that carry jobs. They take no arguments, so one that runs twice or never does no harm."""

import os
import signal
import time

from django.conf import settings
from django_q.tasks import async_task
from filelock import FileLock, Timeout

from harvest.harvesting.requests import request_overdue
from harvest.jobs.runner import Runner, running
from harvest.models import Job
from harvest.notices.delivery import deliver

SHIFT_SECONDS = 300


def tick() -> None:
    """Runs every minute."""
    async_task(f"{__name__}.run_jobs")  # in case the last runner died
    request_overdue()
    deliver()


def run_jobs() -> None:
    """Takes up jobs for a shift, then hands over to a successor while its own slices run out.

    One task takes up jobs and at most one runs out, which leaves a worker free for scheduling.
    """
    taking_up = FileLock(settings.HOME / "runner.lock", blocking=False)
    running_out = FileLock(settings.HOME / "runner-out.lock", blocking=False)
    if not _try(taking_up):
        return
    stopping = []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
    try:
        with running(Job.objects.all()) as runner:
            shift_ends = time.monotonic() + SHIFT_SECONDS
            while not stopping and not (time.monotonic() > shift_ends and _try(running_out)):
                runner.claim()
                runner.tend()
            taking_up.release()
            _run_out(runner, stopping)
    finally:
        taking_up.release()
        running_out.release()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if stopping:
            os.kill(os.getpid(), signal.SIGTERM)


def _run_out(runner: Runner, stopping: list[bool]) -> None:
    if not stopping:
        async_task(f"{__name__}.run_jobs")
    while runner.running and not stopping:
        runner.tend()


def _try(lock: FileLock) -> bool:
    try:
        lock.acquire()
    except Timeout:
        return False
    return True
