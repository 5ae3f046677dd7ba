"""Times all that a person or program waits for, on a copy of the large portal that `make bench` kept.

make bench CORPUS=... OPTIONS="--home DIR"
python -m benchmarks.waiting CORPUS DIR                     on SQLite
.ci/with-postgres python -m benchmarks.waiting CORPUS DIR   moved to PostgreSQL first
"""

import argparse
import os
import shutil
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import django
import psutil

from benchmarks import harvest, pages
from benchmarks.providers import Workload, providers
from benchmarks.published import MANAGE, scratch_home, serving
from benchmarks.searching import getter, queries
from benchmarks.timing import Latency, command, latency, portal_megabytes, seconds_of

PARTS = ("pages", "load", "commands")
READERS = 16
# Each reader searches about once a second, far oftener than a person does.
PAUSE = 1.0
IDLE_SECONDS = 40
COPIES = 50_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("home", type=Path)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--limit", type=int, help="how many records the harvest under load brings")
    options = parser.parse_args()
    parts, database_url = options.only or PARTS, os.environ.get("DATABASE_URL")
    with scratch_home() as home:
        shutil.copytree(options.home, home, symlinks=True, dirs_exist_ok=True)
        os.environ["SP_PORTAL_API_RATE"] = str(10**9)
        if database_url:
            os.environ["DATABASE_URL"] = database_url
            time_command("move_to_postgresql")
        django.setup()
        with serving() as (url, pid):
            if "pages" in parts:
                time_pages(url)
            if "load" in parts:
                under_load(url, psutil.Process(pid), Workload(options.corpus, limit=options.limit))
        if "commands" in parts:
            time_commands(home, Workload(options.corpus, limit=1000))


def time_pages(url: str) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client()
    client.force_login(User.objects.get(username="admin"))
    staff = getter(url, {"Cookie": f"sessionid={client.cookies['sessionid'].value}"})
    search = None
    for get, asked in (getter(url), pages.public_pages()), (staff, pages.staff_pages()):
        for name, (first, *paths) in asked.items():
            cold, times = seconds_of(get, first), latency(get, paths)
            search = search or times
            print(f"{name:52} {times}  {times.p95 / search.p95:5.1f} searches; first {1000 * cold:.0f} ms", flush=True)


def under_load(url: str, server: psutil.Process, workload: Workload) -> None:
    read(url, 30, lasting(5))
    idle, *_ = watched(url, 31, server, lasting(IDLE_SECONDS))
    print(f"{READERS} readers, idle             {idle}", flush=True)
    for name, each in (
        ("new works", workload._replace(first_copy=1000)),
        ("copies", workload._replace(limit=COPIES)),
        ("100 slow repositories", workload._replace(first_copy=2000, repositories=100, delay=0.25)),
    ):
        print(f"Harvesting {name}")
        during_a_harvest(url, server, each, idle)


def during_a_harvest(url: str, server: psutil.Process, workload: Workload, idle: Latency) -> None:
    from harvest.harvesting.requests import request_harvests
    from harvest.models import Job, Repository

    with providers(workload) as source:
        harvest.register(source)
        jobs = request_harvests(Repository.objects.filter(base_url__in=source.urls))
        assert len(jobs) == len(source.urls)
        ours = Job.objects.filter(pk__in=[job.pk for job in jobs])
        while not ours.filter(received__gt=0).exists():
            time.sleep(0.1)
        began = time.monotonic()
        busy, lag, peak = watched(url, 31, server, ours.open().exists)
    rate = source.records / (time.monotonic() - began)
    print(f"{READERS} readers, during a harvest {busy}  {busy.p95 / idle.p95:.2f} times; {rate:,.0f} records/s")
    print(f"A stored page was searchable within {lag:.1f} s. `serve` held {peak:.0f} MB at most.", flush=True)


def watched(url: str, seed: int, server: psutil.Process, goes_on: Callable[[], bool]) -> tuple[Latency, float, float]:
    """Watching costs the readers something, so it is done with and without a harvest."""
    is_over = threading.Event()
    with ThreadPoolExecutor(1) as beside:
        reading = beside.submit(read, url, seed, lambda: not is_over.is_set())
        lag, peak = watch(server, goes_on)
        is_over.set()
    return reading.result(), lag, peak


def lasting(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def read(url: str, seed: int, goes_on: Callable[[], bool]) -> Latency:
    """Readers who each load a page of results, pause, and search again."""
    asked, turns = queries(seed, 5000), count()

    def reader(number: int) -> list[float]:
        get, times = getter(url), []
        time.sleep(PAUSE * number / READERS)
        while goes_on():
            times.append(seconds_of(lambda: get("/search", q=asked[next(turns) % len(asked)])))
            time.sleep(PAUSE)
        return times

    with ThreadPoolExecutor(READERS) as readers:
        return Latency.of([each for times in readers.map(reader, range(READERS)) for each in times])


def watch(server: psutil.Process, goes_on: Callable[[], bool]) -> tuple[float, float]:
    """The longest that a stored page waited for the commit that readers search, and the most memory held."""
    from harvest.models import LogHead
    from search.index.engine import engine

    stored: deque[tuple[int, float]] = deque()
    longest = peak = 0.0
    for turn in count():
        if is_on := goes_on():
            stored.append((LogHead.current(), time.monotonic()))
        progress = engine().read_progress()
        while stored and progress and stored[0][0] <= progress.position:
            longest = max(longest, time.monotonic() - stored.popleft()[1])
        if turn % 30 == 0:
            peak = max(peak, portal_megabytes(server))
        if not (stored or is_on):
            break
        time.sleep(0.1)
    return longest, peak


def time_commands(home: Path, workload: Workload) -> None:
    from harvest.models import Repository

    first = Repository.objects.earliest("pk")
    print(f"{first.slug} has {first.record_count:,} records")
    starts = [seconds_of(subprocess.check_output, [*MANAGE, "export_repositories"]) for _ in range(9)]
    print(f"{'start-up of a command':40} {sorted(starts)[4]:7.2f} s")
    time_command("export_records", "--repository", first.slug)
    time_command("reclean", first.slug)
    with providers(workload) as source:  # it also asks the repository, whose own provider is gone
        Repository.objects.filter(pk=first.pk).update(base_url=source.urls[0])
        time_command("validate", first.slug, statuses=(0, 1))  # 1: the records break the guidelines
    time_command("reindex")
    time_command("doctor")
    time_command("backup", str(home / "backup"))


def time_command(*arguments: str, statuses: tuple[int, ...] = (0,)) -> None:
    run = command(*arguments, statuses=statuses)
    print(f"{arguments[0]:40} {run.seconds:7.1f} s {run.megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
