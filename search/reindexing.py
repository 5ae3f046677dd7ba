"""The job that rebuilds the index on request. The indexer does the work; if there is none, the job stands in."""

import time
from contextlib import suppress

from harvest.jobs.lease import Lease
from harvest.jobs.queue import assign_once
from harvest.models import Job, Record
from search.index.engine import EngineError, engine
from search.index.writer import request_generation
from search.indexer import FAILURES, POLL_SECONDS, Candidate, is_serving

REPORT_SECONDS = 1.0


def request_reindex() -> Job:
    return assign_once("reindex")


def reindex(lease: Lease) -> str | None:
    job = lease.job
    try:
        if "generation" not in job.checkpoint:
            job.expected = Record.objects.count()
            job.checkpoint = {"generation": request_generation(), "position": 0}
            _save(lease)
        return _watch(lease)
    except FAILURES as error:
        abandon(job)
        job.problem = f"The index in {engine().place()} could not be rebuilt: {error}"
        job.advice = "Check that the engine is up and has room for a second copy of the index, then try again."
        return Job.Outcome.INCOMPLETE


def _watch(lease: Lease) -> str | None:
    job, reported = lease.job, time.monotonic()
    with Candidate() as candidate:
        while not is_serving(job.checkpoint["generation"]):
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
    progress = engine().read_progress(job.checkpoint["generation"])
    if progress and progress.position > job.checkpoint["position"]:
        passed = Record.objects.filter(last_change__range=(job.checkpoint["position"] + 1, progress.position))
        job.received += passed.count()
        job.checkpoint["position"] = progress.position
    elif max(map(int, engine().generations()), default=0) < int(job.checkpoint["generation"]):
        job.checkpoint, job.received = {"generation": request_generation(), "position": 0}, 0
    _save(lease)


def _save(lease: Lease) -> None:
    """The engine is never asked inside this transaction, which holds up all who write records."""
    with lease.commit():
        pass


def abandon(job: Job) -> None:
    """Removes the unfinished generation, which the indexer would otherwise go on building."""
    with suppress(EngineError):  # an engine that is down finishes the rebuild when it is back, which does no harm
        if "generation" in job.checkpoint and not is_serving(job.checkpoint["generation"]):
            engine().discard(job.checkpoint["generation"])
