"""Who is at work. A process registers and beats; one that stops beating loses its jobs."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from harvest.models import Job, Worker
from harvest.models.jobs import SILENCE_LIMIT

BEAT_SECONDS = 10

logger = logging.getLogger(__name__)


@contextmanager
def registered(role: Worker.Role) -> Iterator[Worker]:
    """Lists this process as a worker, with a heartbeat on a thread of its own, until the block ends."""
    worker = Worker.objects.create(role=role, host=socket.gethostname(), pid=os.getpid())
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
        worker.seen_at = timezone.now()
        try:
            worker.save()  # inserts the row again if we were taken for gone
        except (DatabaseError, InterfaceError) as error:
            logger.warning("The heartbeat could not be written: %s", error)
            connection.close()
    connection.close()


def reclaim() -> None:
    """Forgets the workers that are gone, and frees their jobs for others."""
    if gone := [worker.pk for worker in Worker.objects.all() if _is_gone(worker)]:
        Worker.objects.filter(pk__in=gone).delete()
    orphans = Job.objects.filter(status=Job.Status.ONGOING, worker=None)
    if orphans.exists():
        orphans.update(status=Job.Status.ASSIGNED)


def _is_gone(worker: Worker) -> bool:
    if worker.seen_at < timezone.now() - SILENCE_LIMIT:
        return True
    if worker.host != socket.gethostname():
        return False
    try:
        return psutil.Process(worker.pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
