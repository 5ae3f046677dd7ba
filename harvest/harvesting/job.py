"""The harvest job: each of a repository's stores in turn, the primary one first."""

from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import timedelta
from random import uniform

import msgspec
from django.utils import timezone

from harvest.bulk import update
from harvest.harvesting import absences, desk
from harvest.harvesting.clients import client_for
from harvest.harvesting.collector import Collector
from harvest.harvesting.progress import Progress, Stage, begin
from harvest.harvesting.settlement import Settlement
from harvest.jobs.lease import Lease
from harvest.models import Job, Removal, Repository, Retry, Store
from harvest.oai.client import LONGEST_WAIT, Client
from harvest.oai.failures import Busy, Failure, Interrupted, Unavailable
from harvest.oai.listing import Gap
from harvest.oai.seen import Seen, key_of

SWEEP_PERIOD = timedelta(days=7)
LONGEST_POSTPONEMENT = timedelta(days=1)
MAX_POSTPONEMENTS = 5


@desk.in_use()
def run(lease: Lease) -> str | None:
    job, repository = lease.job, lease.job.repository
    assert repository
    try:
        with client_for(repository) as client, closing(_steps(lease, client, repository)) as steps:
            lease.on_interrupt = client.interrupt
            for _ in steps:
                job.checkpoint.pop("postponements", None)
                if lease.should_yield:
                    return None
        return desk.call(_outcome, job)
    except Interrupted:
        return None
    except Failure as failure:
        if isinstance(failure, Busy) and _postpone(lease, failure):
            return None
        _explain(job, Gap.of(failure))
        return Job.Outcome.INCOMPLETE


def _steps(lease: Lease, client: Client, repository: Repository) -> Generator[None]:
    job = lease.job
    done = job.checkpoint.setdefault("stores", [])
    for store in desk.call(repository.wanted_stores):
        try:
            while store.pk not in done:
                with Collector(lease, client, store, desk.call(_progress, lease, store)) as collector:
                    yield from _stages(collector)
                    collector.read(_conclude, collector)
        except Failure as failure:
            if isinstance(failure, Unavailable):
                raise
            _note_gap(job, store, Gap.of(failure))  # the other formats may still work
            done.append(store.pk)


def _progress(lease: Lease, store: Store) -> Progress:
    job = lease.job
    if store.checkpoint:
        progress = msgspec.convert(store.checkpoint, Progress)
        # Whoever asks for a sweep wants it to see the repository as it is now. And checks that failed
        # must not keep every later job from listing.
        may_inherit = (job.kind == Job.HARVEST or job.is_scheduled) and progress.stage in (Stage.LIST, Stage.REMOVE)
        if may_inherit or job.pk in (progress.job_id, progress.heir_id):
            progress.heir_id = job.pk if may_inherit else progress.heir_id
            return progress
    swept = job.checkpoint.get("swept", [])
    store.checkpoint = None
    progress = begin(store, job.pk, is_sweep=job.kind == Job.SWEEP and store.pk not in swept)
    with lease.commit():
        store.sightings.all().delete()
        update(Store, {"checkpoint": msgspec.to_builtins(progress)}, id=store.pk)
    return progress


def _stages(collector: Collector) -> Iterator[None]:
    progress, settlement = collector.progress, Settlement(collector)
    if progress.stage == Stage.LIST:
        yield from collector.lists()
        progress.stage = Stage.RETRY
    if progress.stage == Stage.RETRY:
        if collector.read(lambda: collector.ledger.has_retries):
            yield from collector.retries()
        progress.stage = Stage.NOTE
    if not (progress.deletions or (progress.is_sweep and not progress.is_first)):
        return
    for stage, steps in (
        (Stage.NOTE, settlement.note),
        (Stage.CHECK, settlement.check),
        (Stage.RELIST, settlement.relist),
        (Stage.REMOVE, settlement.remove),
    ):
        if progress.stage == stage and not progress.gaps:
            yield from steps()


def _conclude(collector: Collector) -> None:
    store, progress, job = collector.store, collector.progress, collector.lease.job
    with collector.lease.commit():
        store.sightings.all().delete()
        if collector.ledger.has_absences:
            store.absences.filter(removal=None).delete()
            absences.recount(store)
        if progress.gaps:
            _note_gap(job, store, progress.gaps[0])
        else:
            store.watermarks = progress.watermarks
            job.checkpoint["nameless"] = job.checkpoint.get("nameless", 0) + progress.nameless
            if progress.is_sweep:
                if collector.ledger.has_retries:
                    _forget_unlisted_retries(store, collector.had)
                job.checkpoint.setdefault("swept", []).append(store.pk)
        collector.ledger.save(collector.snapshot())
        store.checkpoint = None
        update(Store, {"checkpoint": None, "watermarks": store.watermarks}, id=store.pk)
        if store.is_primary:
            _plan_sweep(store.repository, progress, job)
        # A list inherited from an earlier job is that old, so the changes since are still to be fetched.
        if progress.job_id == job.pk or progress.gaps:
            job.checkpoint["stores"].append(store.pk)
        elif store.is_primary:
            job.checkpoint["inherited"] = progress.listed  # for the next list to count on from


def _forget_unlisted_retries(store: Store, had: Seen) -> None:
    for pk, identifier in list(store.retries.values_list("pk", "oai_identifier")):
        if key_of(identifier) not in had:
            store.retries.filter(pk=pk).delete()


def _plan_sweep(repository: Repository, progress: Progress, job: Job) -> None:
    row, now = Repository.objects.filter(pk=repository.pk), timezone.now()
    if progress.is_sweep and progress.gaps:
        row.update(sweep_due_at=now + timedelta(days=1))
    elif progress.is_sweep:
        # Repositories registered together must not be swept together ever after.
        row.update(swept_at=now, sweep_due_at=now + SWEEP_PERIOD * (1 if repository.swept_at else uniform(0.15, 1)))
    elif job.added > max(absences.HOLD_RECORDS, repository.record_count / 2):
        row.update(sweep_due_at=now)  # the same records under new identifiers, perhaps


def _note_gap(job: Job, store: Store, gap: Gap) -> None:
    if not store.is_primary:
        gap = msgspec.structs.replace(gap, problem=f"In the format {store.prefix}: {gap.problem}")
    job.checkpoint.setdefault("gap", msgspec.to_builtins(gap))


def _outcome(job: Job) -> str:
    if gap := job.checkpoint.get("gap"):
        _explain(job, Gap(**gap))
        return Job.Outcome.INCOMPLETE
    retries = Retry.objects.filter(store__repository=job.repository)
    if removal := Removal.objects.filter(store__repository=job.repository, status=Removal.Status.HELD).first():
        _explain(job, Gap(removal.notice, "Approve or reject it under Removals in the admin."))
        return Job.Outcome.HELD
    if retry := retries.first():
        problem = f"Left for retry: {retries.count():,}, such as {retry.oai_identifier[:200]}. {retry.problem}"
        _explain(job, Gap(problem, "Each harvest asks again. The admin lists them under Records to retry."))
        return Job.Outcome.PARTIAL
    if nameless := job.checkpoint.get("nameless"):
        problem = f"Records that have no identifier, and so cannot be stored: {nameless:,}."
        _explain(job, Gap(problem, "Tell the repository's manager."))
        return Job.Outcome.PARTIAL
    _explain(job, Gap("", ""))
    return Job.Outcome.COMPLETE


def _postpone(lease: Lease, busy: Busy) -> bool:
    postponements = lease.job.checkpoint.get("postponements", 0)
    if not busy.seconds or busy.seconds <= LONGEST_WAIT or postponements >= MAX_POSTPONEMENTS:
        busy.advice = Failure.advice
        return False
    lease.job.checkpoint["postponements"] = postponements + 1
    lease.postpone(timezone.now() + min(timedelta(seconds=busy.seconds), LONGEST_POSTPONEMENT))
    _explain(lease.job, Gap.of(busy))
    return True


def _explain(job: Job, gap: Gap) -> None:
    job.problem, job.advice, job.request, job.reply = msgspec.structs.astuple(gap)
