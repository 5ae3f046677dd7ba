"""Prometheus metrics. Requests are counted in files that a server's processes share; the rest is read when asked."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from django.conf import settings
from django.db import Error
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from prometheus_client import CollectorRegistry, Histogram, generate_latest, values
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from harvest.models import Delivery, Job, LogHead, Removal, Repository, Worker
from harvest.scheduling.models import Clock
from search.index import status
from sp_portal.operations.logs import route_of
from sp_portal.operations.models import Upkeep

BUCKETS = 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5


def _folder() -> Path:
    """Named for the web server's main process, so that two servers on one data folder count apart."""
    return settings.HOME / "metrics" / f"{os.uname().nodename}-{os.getppid()}"


@cache
def _durations(folder: Path) -> Histogram:
    for other in folder.parent.glob(f"{os.uname().nodename}-*"):
        if other != folder and not psutil.pid_exists(int(other.name.rpartition("-")[2])):
            shutil.rmtree(other, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
    values.ValueClass = values.MultiProcessValue()  # it chose at import, before the variable was set
    meaning = "Time until a reply begins."
    return Histogram("sp_portal_request_seconds", meaning, ["route", "status"], buckets=BUCKETS, registry=None)


class MetricsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.durations = _durations(_folder())

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        began = time.perf_counter()
        response = self.get_response(request)
        self.durations.labels(route_of(request), response.status_code).observe(time.perf_counter() - began)
        return response


def exposition() -> bytes:
    registry = CollectorRegistry()
    if _folder().is_dir():
        MultiProcessCollector(registry, str(_folder()))
    registry.register(_Installation())
    return generate_latest(registry)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield _gauges("info", "The running version.", "version", {settings.VERSION: 1})
        free = shutil.disk_usage(settings.HOME).free
        yield _gauge("disk_free_bytes", "Free space where the data folder is.", free)
        try:
            found = [*_harvesting(), *_work(), *_index()]
        except Error:
            found = []
        yield _gauge("database_up", "Whether the database answers.", bool(found))
        yield from found


def _harvesting() -> Iterator[Metric]:
    repositories = Repository.objects.order_by()
    active = repositories.filter(status=Repository.Status.ACTIVE)
    yield _gauge("records", "Live records.", repositories.aggregate(live=Sum("record_count", default=0))["live"])
    yield _gauge("last_change", "The number of the newest change.", LogHead.current())
    yield _gauges("repositories", "Repositories.", "status", _counts(repositories, "status", Repository.Status.values))
    yield _gauge("repositories_failing", "Active ones whose last harvest failed.", active.exclude(failures=0).count())
    held = Removal.objects.filter(status=Removal.Status.HELD)
    yield _gauge("removals_held", "Removals that wait for a decision.", held.count())


def _work() -> Iterator[Metric]:
    now = timezone.now()
    jobs = _counts(Job.objects.open(), "status", [Job.Status.ASSIGNED.value, Job.Status.ONGOING.value])
    yield _gauges("jobs", "Open jobs.", "status", jobs)
    due = Job.objects.filter(status=Job.Status.ASSIGNED, not_before__lte=now, started_at=None)
    oldest = due.aggregate(since=Min("not_before"))["since"] or now
    yield _gauge("job_wait_seconds", "The longest wait of a job that may start.", (now - oldest).total_seconds())
    yield _gauges("workers", "Live workers.", "role", _counts(Worker.objects.alive(), "role", Worker.Role.values))
    yield _gauge("notices_waiting", "Notices not yet sent.", Delivery.objects.filter(due_at__isnull=False).count())
    ticked_at = Clock.objects.values_list("ticked_at", flat=True).first()
    yield _moment("last_tick", "When the scheduler last ran.", ticked_at)
    yield _moment("last_backup", "When the last backup was taken.", Upkeep.current().backed_up_at)


def _index() -> Iterator[Metric]:
    index = status.read()
    yield _gauge("index_up", "Whether an index serves.", not index.problem and index.position is not None)
    yield _gauge("index_backlog", "Changes that the index has yet to take in.", index.behind)
    yield _gauge("index_bytes", "The index's size.", index.size)


def _counts(rows: Any, field: str, choices: list[str]) -> dict[str, int]:
    return dict.fromkeys(choices, 0) | dict(rows.order_by().values_list(field).annotate(Count("pk")))


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"sp_portal_{name}", meaning, value)


def _moment(name: str, meaning: str, moment: datetime | None) -> Metric:
    return _gauge(f"{name}_timestamp_seconds", f"{meaning} 0 if never.", moment.timestamp() if moment else 0)


def _gauges(name: str, meaning: str, label: str, by_label: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"sp_portal_{name}", meaning, labels=[label])
    for key, value in by_label.items():
        family.add_metric([key], value)
    return family
