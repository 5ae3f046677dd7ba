"""The job that rebuilds the index on request. The indexer does the work; if there is none, the job stands in."""

import time

from harvest.jobs.lease import Lease
from harvest.jobs.queue import assign
from harvest.models import Job, Record
from search.index import folders
from search.indexer import FAILURES, POLL_SECONDS, Candidate

REPORT_SECONDS = 1.0


def request_reindex() -> Job:
    return Job.objects.open().filter(kind="reindex").first() or assign("reindex")


def reindex(lease: Lease) -> str | None:
    job = lease.job
    try:
        if "generation" not in job.checkpoint:
            job.expected = Record.objects.count()
            with lease.commit():
                job.checkpoint = {"generation": folders.request_generation(), "position": 0}
        return _watch(lease)
    except FAILURES as error:
        abandon(job)
        job.problem = f"The index in {folders.root()} could not be rebuilt: {error}"
        job.advice = "Check that the disk has room for a second copy of the index, then rebuild it again."
        return Job.Outcome.INCOMPLETE


def _watch(lease: Lease) -> str | None:
    job, reported = lease.job, time.monotonic()
    with Candidate() as candidate:
        while not _has_switched(job):
            if lease.should_yield:
                return None
            if not candidate.step():
                time.sleep(POLL_SECONDS)
            if time.monotonic() - reported > REPORT_SECONDS:
                _report(lease)
                reported = time.monotonic()
    job.received = job.expected or 0
    return Job.Outcome.COMPLETE


def _report(lease: Lease) -> None:
    job = lease.job
    progress = folders.read_progress(job.checkpoint["generation"])
    if progress and progress.position > job.checkpoint["position"]:
        passed = Record.objects.filter(last_change__range=(job.checkpoint["position"] + 1, progress.position))
        job.received += passed.count()
        job.checkpoint["position"] = progress.position
    elif not folders.generations() or int(folders.generations()[-1]) < int(job.checkpoint["generation"]):
        job.checkpoint, job.received = {"generation": folders.request_generation(), "position": 0}, 0
    with lease.commit():
        pass


def _has_switched(job: Job) -> bool:
    serving = folders.read_progress()
    return serving is not None and int(serving.generation) >= int(job.checkpoint["generation"])


def abandon(job: Job) -> None:
    """Removes the unfinished generation, which the indexer would otherwise go on building."""
    if "generation" in job.checkpoint and not _has_switched(job):
        folders.discard(job.checkpoint["generation"])
