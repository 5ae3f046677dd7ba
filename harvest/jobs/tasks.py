"""The django-q2 task that carries jobs. It takes no arguments, so running twice or never does no harm."""

import logging
import os
import signal
import time
from collections.abc import Callable

from django.conf import settings
from django.db import Error, connection

from harvest.jobs.broker import RUNNER_LOCK
from harvest.jobs.locks import FolderLock
from harvest.jobs.runner import NETWORK_SLOTS, Runner, is_outage, running
from harvest.models import Job

SHIFT_SECONDS = 300
RETRY_SECONDS = 1.0
# Jobs taken up at one look, or the first cluster to see a backlog would take all of it.
SHARE = 10

logger = logging.getLogger(__name__)


def run_jobs() -> None:
    """Takes up jobs for a shift, then lets the broker start a successor while its own slices run out.

    In each cluster one task takes up jobs and at most one runs out, which leaves a worker free for scheduling.
    """
    taking_up, running_out = FolderLock(RUNNER_LOCK), FolderLock("runner-out")
    if not taking_up.take():
        return
    stopping = []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
    try:
        with running(Job.objects.all()) as runner:
            shift_ends = time.monotonic() + SHIFT_SECONDS
            _work(runner, until=lambda: stopping or (time.monotonic() > shift_ends and running_out.take()))
            taking_up.release()
            _work(runner, until=lambda: stopping or not runner.running, takes_up=False)
    finally:
        taking_up.release()
        running_out.release()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if stopping:
            os.kill(os.getpid(), signal.SIGTERM)


def _work(runner: Runner, until: Callable[[], object], takes_up: bool = True) -> None:
    """Waits out a restart of the database, so that the leases stay ours."""
    is_waiting = False
    while not until():
        try:
            if is_waiting:
                runner.recover()
                is_waiting = False
            if takes_up:
                runner.claim(SHARE if settings.MAY_SPAN_HOSTS else NETWORK_SLOTS)
            runner.tend()
        except Error as error:
            if not is_outage(error):
                raise
            if not is_waiting:
                logger.warning("Jobs wait until the database answers again: %s", error)
            is_waiting = True
            connection.close()
            time.sleep(RETRY_SECONDS)
