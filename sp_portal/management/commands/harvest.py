import math
import os
import threading
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error, connection
from django.utils import timezone

from harvest.harvesting.requests import request_harvests
from harvest.jobs.priority import cores, on_own_core
from harvest.jobs.runner import NETWORK_SLOTS, run_until_closed
from harvest.management.choosing import repositories_named
from harvest.management.progress import progress_display, summary
from harvest.models import Job, Repository
from harvest.notices.delivery import deliver
from sp_portal.sidework import beside

MAX_RUNNERS = 4
JOBS_A_RUNNER = 8


class Command(BaseCommand):
    help = "Harvests now, and returns when the records are searchable. Exits with 0 only if nothing is left undone."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slugs", nargs="*", metavar="SLUG")
        parser.add_argument("--all", action="store_true", help="every repository that is not paused or retired")
        parser.add_argument("--full", action="store_true", help="a sweep: compare everything, and find deletions")

    def handle(self, slugs: list[str], **options: Any) -> None:
        if bool(slugs) == options["all"]:
            raise CommandError("Name the repositories to harvest, or give --all.")
        repositories = repositories_named(slugs) or list(Repository.objects.filter(status=Repository.Status.ACTIVE))
        for repository in repositories:
            if repository.status != Repository.Status.ACTIVE:
                raise CommandError(f"{repository.slug} is {repository.status}. Resume it in the admin first.")
        if not repositories:
            self.stdout.write("There is no repository to harvest. Register one with add_repository.")
            return
        if connection.vendor == "postgresql":  # it indexes too, and another host may hold the embedded index
            self.check(tags=["hosts"], databases=["default"])
        try:
            jobs = self._harvest(repositories, options["full"])
            deliver()
        except KeyboardInterrupt:
            raise CommandError("Stopped. The next harvest goes on from here.", returncode=130) from None
        except Error as error:
            raise CommandError(f"The database failed: {error}. The next harvest goes on from here.") from None
        if undone := {job.repository for job in jobs if job.outcome != Job.Outcome.COMPLETE}:
            raise CommandError(f"Not complete: {len(undone)} of {len(repositories)}.")

    def _harvest(self, repositories: list[Repository], sweep: bool) -> list[Job]:
        asked_at = timezone.now()
        with beside(_index) as (indexer,):
            jobs = request_harvests(repositories, sweep)
            # One process can keep only one core busy with cleaning.
            runners = max(1, min(len(cores()), MAX_RUNNERS, len(jobs) // JOBS_A_RUNNER))
            slots = math.ceil(min(len(jobs), NETWORK_SLOTS) / runners)
            for module in ("harvest.harvesting.job", "harvest.metadata.rules"):  # once, not in each runner
                import_module(module)
            helpers = [partial(_help, jobs, slots, number, runners) for number in range(1, runners)]
            with beside(*helpers), on_own_core(0, runners):
                jobs = self._run(jobs, slots)
            # A job that began before this command knows nothing of the latest changes.
            stale = [job for job in jobs if job.status == Job.Status.DONE and (job.started_at or asked_at) < asked_at]
            fresh = self._run(request_harvests(job.repository for job in stale if job.repository), NETWORK_SLOTS)
        if indexer.exitcode:
            _index_here()
        return [job for job in jobs if job not in stale] + fresh

    def _run(self, jobs: list[Job], slots: int) -> list[Job]:
        if jobs:
            with progress_display() as report:
                jobs = run_until_closed(jobs, report, slots)
        for job in jobs:
            (self.stdout if job.outcome == Job.Outcome.COMPLETE else self.stderr).write(summary(job))
        return jobs


def _help(jobs: list[Job], slots: int, number: int, runners: int, _: threading.Event) -> None:
    with suppress(Error), on_own_core(number, runners):  # the command meets it too, and reports it
        run_until_closed(jobs, slots=slots)


def _index(stop: threading.Event) -> None:
    from search.indexer import IndexingFailed, follow

    import_module("search.works.grouping")  # while there is nothing else to do
    os.nice(10)  # it can catch up in the runners' pauses, and they cannot in ours
    try:
        follow(stop, is_bulk=True)
    except IndexingFailed:
        os._exit(1)


def _index_here() -> None:
    from search.indexer import IndexingFailed, catch_up

    try:
        catch_up()
    except IndexingFailed as error:
        raise CommandError(f"The records are stored, but not yet searchable. {error}") from None
