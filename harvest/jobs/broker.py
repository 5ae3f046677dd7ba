"""The queue in the database, which all clusters share, and beside it the task that each must run itself."""

import math
import time
import uuid
from typing import Any

from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.signing import SignedPackage

from harvest.jobs.locks import FolderLock

RUNNER_LOCK = "runner"
SECONDS_TO_START = 5


class Broker(ORM):
    """A runner that went through the shared queue could fall to any cluster, and leave another one idle."""

    _offered = -math.inf

    def dequeue(self) -> list[tuple[Any, str]] | None:
        if time.monotonic() < self._offered + SECONDS_TO_START or _has_runner():
            return super().dequeue()
        self._offered = time.monotonic()
        task = {"id": uuid.uuid4().hex, "name": "runner", "func": "harvest.jobs.tasks.run_jobs"}
        return [(None, SignedPackage.dumps(task | {"args": (), "kwargs": {}, "started": timezone.now()}))]


def _has_runner() -> bool:
    lock = FolderLock(RUNNER_LOCK)
    try:
        return not lock.take()
    finally:
        lock.release()
