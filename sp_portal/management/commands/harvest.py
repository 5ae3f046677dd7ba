import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error, connections
from django.utils import timezone

from harvest.harvesting.requests import request_harvest
from harvest.jobs.runner import run_until_closed
from harvest.management.choosing import repositories_named
from harvest.models import Job, Repository
from harvest.notices.delivery import deliver
from sp_portal.progress import progress_display, summary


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
        try:
            with _indexing():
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
        jobs = self._run(repositories, sweep)
        # A job that began before this command knows nothing of the latest changes.
        stale = [job for job in jobs if job.status == Job.Status.DONE and job.started_at and job.started_at < asked_at]
        fresh = self._run([job.repository for job in stale if job.repository], sweep=False)
        return [job for job in jobs if job not in stale] + fresh

    def _run(self, repositories: list[Repository], sweep: bool) -> list[Job]:
        jobs = [job for repository in repositories if (job := request_harvest(repository, sweep))]
        if jobs:
            with progress_display() as report:
                jobs = run_until_closed(jobs, report)
        for job in jobs:
            (self.stdout if job.outcome == Job.Outcome.COMPLETE else self.stderr).write(summary(job))
        return jobs


@contextmanager
def _indexing() -> Iterator[None]:
    """Indexes in a second process while the block runs, and then waits for the index to catch up."""
    connections.close_all()  # they must not cross a fork
    done, say_done = multiprocessing.Pipe(duplex=False)
    indexer = multiprocessing.get_context("fork").Process(target=_index, args=(done, say_done))
    indexer.start()
    try:
        yield
    except BaseException:
        indexer.kill()  # the log keeps what it has not indexed
        raise
    finally:
        say_done.close()
        indexer.join()
    if indexer.exitcode:
        from search.indexer import IndexingFailed, catch_up

        try:
            catch_up()
        except IndexingFailed as error:
            raise CommandError(f"The records are stored, but not yet searchable. {error}") from None


def _index(done: Connection, say_done: Connection) -> None:
    from search.indexer import IndexingFailed, follow

    say_done.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stop = threading.Event()

    def await_the_end() -> None:
        done.poll(None)  # the pipe also closes if the command is killed
        stop.set()

    threading.Thread(target=await_the_end, daemon=True).start()
    try:
        follow(stop)
    except IndexingFailed:
        os._exit(1)
    os._exit(0)
