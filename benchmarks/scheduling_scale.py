"""Closes a window and opens each dashboard on a large installation: python -m benchmarks.scheduling_scale

The installation is made up, in a temporary SQLite database. The exit status is 1 if closing a window takes more than
ten seconds of CPU time, or a dashboard makes more queries than it does with a hundred repositories.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta

import django
import numpy as np

PAGES = ["/dashboard/", "/dashboard/intervals/", "/dashboard/repositories/r0/", "/dashboard/what-if/"]


def grow_to(repositories: int) -> None:
    from django.utils import timezone

    from benchmarks.workloads import HABITS
    from harvest.models import Repository
    from harvest.scheduling import plans
    from harvest.scheduling.models import Plan

    Repository.objects.bulk_create(
        Repository(slug=f"r{number}", name=f"Repository {number}", granularity="YYYY-MM-DDThh:mm:ssZ")
        for number in range(Repository.objects.count(), repositories)
    )
    plans.add_missing()
    random, now = np.random.default_rng(1), timezone.now()
    with plans.locked() as (scheduler, _):
        standings = plans.load(Plan.objects.filter(harvests=0))
        for standing in standings:
            changes = list(HABITS.values())[standing.key % 3](random, random.lognormal(-0.7, 1), -365, 0)
            scheduler.harvested(standing, (now.timestamp() + changes).tolist(), now.timestamp())
        plans.save(standings, now)


def add_readers() -> None:
    from access_log.visits import add_visits
    from harvest.models import Repository

    random = np.random.default_rng()
    add_visits({pk: int(random.poisson(50_000 / pk)) for pk in Repository.objects.values_list("pk", flat=True)})


def repeat_last_window(days: int) -> None:
    """Puts that many daily copies of the last window in place of all others."""
    from django.db import connection, transaction

    from harvest.scheduling.models import Adjustment, Window

    last = Window.objects.latest("ended_at")
    original, end = last.pk, last.ended_at
    columns = ", ".join(field.column for field in Adjustment._meta.fields[2:])
    with transaction.atomic(), connection.cursor() as cursor:
        for age in range(days, 0, -1):
            last.pk, last.started_at, last.ended_at = None, end - timedelta(age + 1), end - timedelta(age)
            last.save()
            cursor.execute(
                f"INSERT INTO scheduling_adjustment (window_id, {columns}) "
                f"SELECT %s, {columns} FROM scheduling_adjustment WHERE window_id = %s",
                [last.pk, original],
            )
        Window.objects.filter(pk__lte=original).delete()


def measured(label: str, work: Callable[[], object]) -> tuple[float, int]:
    from django.db import connection, reset_queries
    from django.test.utils import CaptureQueriesContext

    reset_queries()
    wall, cpu = time.perf_counter(), time.process_time()
    with CaptureQueriesContext(connection) as queries:
        work()
    cpu = time.process_time() - cpu
    print(f"{label:<34}{time.perf_counter() - wall:7.2f} s{cpu:7.2f} s of CPU{len(queries):6} queries", flush=True)
    return cpu, len(queries)


def run(repositories: int, days: int) -> bool:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from harvest.scheduling.models import Options
    from harvest.scheduling.tasks import tick
    from harvest.scheduling.windows import close_window

    call_command("migrate", verbosity=0)
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("operator"))

    def open_page(path: str) -> None:
        assert client.get(path).status_code == 200

    seconds, queries = [], []
    for size, windows in ((100, 3), (repositories, days)):
        print(f"\n{size:,} repositories, {windows} windows")
        grow_to(size)
        add_readers()
        close_window()
        repeat_last_window(windows)
        for policy in Options.Policy.values:
            Options(policy=policy, budget=size).save()
            add_readers()
            seconds.append(measured(f"close a window ({policy})", close_window)[0])
        measured("a tick that closes none", tick)
        queries.append([measured(path, lambda path=path: open_page(path))[1] for path in PAGES])
    return max(seconds) <= 10 and all(many <= few for few, many in zip(*queries, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repositories", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=365)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(SP_PORTAL_HOME=home, DJANGO_SETTINGS_MODULE="sp_portal.settings")
        django.setup()
        return 0 if run(options.repositories, options.days) else 1


if __name__ == "__main__":
    sys.exit(main())
