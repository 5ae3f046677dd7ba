"""Who is at work. A process registers and beats; one that stops beating loses its jobs."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Q
from django.db.models.functions import Now

from harvest.jobs.places import this_host
from harvest.models import Job, Worker
from harvest.models.jobs import SILENCE_LIMIT

BEAT_SECONDS = 10

logger = logging.getLogger(__name__)


@contextmanager
def registered(role: Worker.Role) -> Iterator[Worker]:
    """Lists this process as a worker, with a heartbeat on a thread of its own, until the block ends."""
    worker = Worker.objects.create(role=role, host=this_host(), pid=os.getpid(), seen_at=Now())
    leaving = threading.Event()
    heart = threading.Thread(target=_beat, args=(worker, leaving), name="heartbeat", daemon=True)
    heart.start()
    try:
        yield worker
    finally:
        leaving.set()
        heart.join()
        with suppress(DatabaseError, InterfaceError):  # then others notice that we are gone
            Worker.objects.filter(pk=worker.pk).delete()


def _beat(worker: Worker, leaving: threading.Event) -> None:
    while not leaving.wait(BEAT_SECONDS):
        worker.seen_at = Now()  # by the one clock that all hosts have in common
        try:
            worker.save()  # inserts the row again if we were taken for gone
        except (DatabaseError, InterfaceError) as error:
            logger.warning("The heartbeat could not be written: %s", error)
            connection.close()
    connection.close()


def reclaim() -> None:
    """Forgets the workers that are gone, and frees their jobs for others."""
    host = this_host()
    is_silent = Q(seen_at__lt=Now() - SILENCE_LIMIT)
    workers = Worker.objects.annotate(is_silent=is_silent).values_list("pk", "is_silent", "host", "pid")
    if gone := [pk for pk, silent, its_host, pid in workers if silent or (its_host == host and _has_ended(pid))]:
        Worker.objects.filter(pk__in=gone).delete()
    orphans = Job.objects.filter(status=Job.Status.ONGOING, worker=None)
    if orphans.exists():
        orphans.update(status=Job.Status.ASSIGNED)


def _has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
