"""One request at a time for each host, among all workers, and none while a harvest wants that host.

A job's `endpoint` is unique among the ongoing ones, so ours takes that of a host for the length of one request.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import IntegrityError
from django.db.models import Q
from django.utils import timezone

from harvest.jobs.lease import Lease
from harvest.models import Job, Repository
from harvest.oai.failures import Interrupted
from search.fulltext.apps import FETCH
from search.fulltext.models import Host
from search.fulltext.problems import Wait

LONGEST_PAUSE = 60
POLL_SECONDS = 0.5


@contextmanager
def turn(lease: Lease, endpoint: str, pause: float, stop: threading.Event) -> Iterator[None]:
    """Waits for the host, and leaves it alone for `pause` seconds afterwards. Raises Wait if that would take long."""
    give_up = time.monotonic() + LONGEST_PAUSE + 5
    while seconds := _wait_for(endpoint) or _take(lease, endpoint):
        if time.monotonic() + seconds > give_up:
            raise Wait(seconds)
        if stop.wait(seconds):
            raise Interrupted
    try:
        yield
    except Wait as asked:
        pause = max(pause, asked.seconds)
        raise
    finally:
        with lease.commit():
            lease.job.requests += 1
            leave_alone(endpoint, pause)
            let_go(lease)


def leave_alone(endpoint: str, seconds: float) -> None:
    Host.objects.update_or_create(pk=endpoint, defaults={"not_before": timezone.now() + timedelta(seconds=seconds)})


def let_go(lease: Lease) -> None:
    Job.objects.filter(pk=lease.job.pk).update(endpoint="")


def _wait_for(endpoint: str) -> float:
    now = timezone.now()
    is_active = Q(repository=None) | Q(repository__status=Repository.Status.ACTIVE)
    wants_it = Q(status=Job.Status.ONGOING) | (Q(not_before__lte=now) & is_active)
    if Job.objects.open().filter(wants_it, endpoint=endpoint).exclude(kind=FETCH).exists():
        raise Wait(LONGEST_PAUSE)
    not_before = Host.objects.filter(pk=endpoint, not_before__gt=now).values_list("not_before", flat=True).first()
    return (not_before - now).total_seconds() if not_before else 0


def _take(lease: Lease, endpoint: str) -> float:
    try:
        with lease.commit():
            if seconds := _wait_for(endpoint):  # again, now that no other worker can be letting go
                return seconds
            Job.objects.filter(pk=lease.job.pk).update(endpoint=endpoint)
    except IntegrityError:
        return POLL_SECONDS
    return 0
