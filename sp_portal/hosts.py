"""Which hosts run this portal. Each `serve` keeps a row in the database fresh."""

import socket
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now
from django.utils.crypto import salted_hmac

from harvest.jobs.places import this_folder
from sp_portal.models import Host

BEAT_SECONDS = 4.0
BEATS_TO_MISS = 3
FORGOTTEN_AFTER = timedelta(minutes=2)

_own_id = uuid.uuid4()  # forked parts inherit it


def describe() -> Host:
    """This host, unsaved."""
    host = Host(id=_own_id, name=f"{socket.gethostname()}:{settings.HOME}", folder=this_folder())
    host.version, host.key = settings.VERSION, salted_hmac("host", "", algorithm="sha256").hexdigest()[:32]
    if settings.SEARCH_URL:
        from search.index.engine import EngineError
        from search.index.opensearch.client import client

        with suppress(EngineError):
            host.index = client().address.name
            # A cluster that is still forming gives "_na_".
            host.cluster = str(client().send("GET", "", seconds=2).get("cluster_uuid", "")).replace("_na_", "")
    return host


def others() -> list[Host]:
    """Those that were seen lately. They may have been killed since, or be rows of a restored backup."""
    return list(Host.objects.filter(seen_at__gt=Now() - FORGOTTEN_AFTER).exclude(pk=_own_id))


def still_running(hosts: Iterable[Host]) -> list[Host]:
    """Waits for a sign of life from one of them."""
    seen = {host.pk: host.seen_at for host in hosts}
    give_up = time.monotonic() + BEATS_TO_MISS * BEAT_SECONDS
    while (rows := Host.objects.filter(pk__in=seen)) and time.monotonic() < give_up:
        if running := [host for host in rows if host.seen_at != seen[host.pk]]:
            return running
        time.sleep(0.2)
    return []


def running_elsewhere() -> list[Host]:
    """Not empty if a `serve` runs on another data folder."""
    return still_running(host for host in others() if host.folder != this_folder())


@contextmanager
def listed() -> Iterator[Host]:
    Host.objects.filter(seen_at__lt=Now() - FORGOTTEN_AFTER).delete()
    _beat(host := describe())
    try:
        yield host
    finally:
        with suppress(Error):
            connection.close()  # it may have been cut long ago
            Host.objects.filter(pk=host.pk).delete()


def keep_listed(host: Host, stop: threading.Event | None = None) -> None:
    stop = stop or threading.Event()
    while not stop.wait(BEAT_SECONDS):
        if settings.SEARCH_URL and not host.cluster:
            host = describe()
        try:
            _beat(host)
        except Error:  # the other parts report it
            connection.close()


def _beat(host: Host) -> None:
    host.seen_at = Now()
    host.save()
