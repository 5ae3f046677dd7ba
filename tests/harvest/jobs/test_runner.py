import subprocess
import threading
from datetime import time, timedelta

import pytest
from django.utils import timezone

from harvest import lifecycle
from harvest.harvesting.requests import request_harvest, request_harvests, request_overdue
from harvest.jobs.lease import LeaseLost
from harvest.jobs.places import this_host
from harvest.jobs.queue import cancel, claim
from harvest.jobs.registry import reclaim
from harvest.jobs.runner import run_until_closed
from harvest.management.progress import summary
from harvest.models import Job, Repository, Worker
from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import Reply, SampleServer
from tests.factories import make_repository
from tests.harvest.source import Source, offset, run_open_jobs


def worker(**fields):
    return Worker.objects.create(**{"role": "runner", "host": "elsewhere", "pid": 1} | fields)


def at_page_three(source, act):
    """Runs `act` on the runner's own thread while the provider holds back the third page."""
    reached, done = threading.Event(), threading.Event()

    def holds_back(request, _):
        if offset(request) == 20:
            reached.set()
            done.wait(20)

    def report(jobs):
        if reached.is_set() and jobs[0].received == 20 and not done.is_set():
            act(jobs[0])
            reached.clear()

    source.misbehave(holds_back)
    try:
        return run_until_closed([request_harvest(source.repository)], report)[0]
    finally:
        done.set()


def test_many_repositories_get_one_open_job_each_in_their_order(db):
    repositories = [make_repository(f"r{number}") for number in range(105)][::-1]
    paused, *active = repositories
    Repository.objects.filter(pk=paused.pk).update(status=Repository.Status.PAUSED)
    waiting = request_harvest(active[-1], scheduled=True)

    jobs = request_harvests(repositories * 2)

    assert [job.repository for job in jobs] == active
    assert jobs[-1] == waiting
    assert set(Job.objects.open().filter(is_scheduled=False)) == set(jobs)


def test_a_job_is_claimed_once(source):
    job = request_harvest(source.repository)

    assert claim(job, worker())
    assert not claim(job, worker())


def test_a_worker_that_lost_its_lease_commits_nothing(source):
    job = request_harvest(source.repository)
    stale = claim(job, gone := worker())
    gone.delete()
    reclaim()
    assert claim(Job.objects.get(), worker())

    with pytest.raises(LeaseLost), stale.commit():
        Repository.objects.update(name="Overwritten")
    assert source.repository.name != "Overwritten"


def test_the_lease_of_a_dead_process_on_this_host_is_void_at_once(source):
    dead = subprocess.Popen(["true"])
    dead.wait()
    claim(request_harvest(source.repository), worker(host=this_host(), pid=dead.pid))

    reclaim()

    assert Job.objects.get().status == "assigned"


def test_a_process_id_says_nothing_of_a_worker_on_another_host_of_the_same_name(source, settings, tmp_path):
    dead = subprocess.Popen(["true"])
    dead.wait()
    claim(request_harvest(source.repository), worker(host=this_host(), pid=dead.pid))
    settings.HOME = tmp_path

    reclaim()
    assert Job.objects.get().status == "ongoing"
    Worker.objects.update(seen_at=timezone.now() - timedelta(seconds=100))
    reclaim()
    assert Job.objects.get().status == "assigned"


def test_repositories_are_harvested_at_once(transactional_db):
    together = threading.Barrier(3, timeout=20)
    with (
        SampleServer(SampleRepository()) as a,
        SampleServer(SampleRepository()) as b,
        SampleServer(SampleRepository()) as c,
    ):
        sources = [Source(server, slug).fill(5) for server, slug in zip((a, b, c), "abc", strict=True)]
        for source in sources:
            request_harvest(source.repository)
            source.misbehave(lambda _, body: (together.wait(), body)[1])

        assert [job.added for job in run_open_jobs()] == [5, 5, 5]
    assert not together.broken


def test_on_one_host_a_long_harvest_takes_turns_with_a_short_one(source, monkeypatch):
    monkeypatch.setattr("harvest.jobs.lease.SLICE_SECONDS", 0)
    source.provider.sets = {"long": "Long", "short": "Short"}
    source.fill(150, sets=["long"]).put("only", sets=["short"])
    long, short = source.register(slug="long", sets="long"), source.register(slug="short", sets="short")
    busy, overlaps = threading.Lock(), []

    def watches(*_):
        overlaps.append(not busy.acquire(blocking=False))
        threading.Event().wait(0.002)
        busy.release()

    source.misbehave(watches)

    first, second = run_until_closed([request_harvest(long), request_harvest(short)])

    assert (first.added, second.added) == (150, 1)
    assert second.finished_at < first.finished_at
    assert not any(overlaps)


def test_a_cancelled_harvest_is_resumed_where_it_stopped(source):
    job = at_page_three(source.fill(45), cancel)
    assert (job.status, job.outcome, len(source.held)) == ("failed", "cancelled", 20)
    source.heal()

    source.assert_mirrored(source.harvest())
    assert offset(source.requests[0]) == 20


def test_a_harvest_that_a_sweep_overtakes_says_so(source):
    job = request_harvest(source.repository)
    sweep = request_harvest(source.repository, sweep=True)

    job.refresh_from_db()
    assert (job.outcome, sweep.kind) == ("cancelled", "sweep")
    assert "sweep" in summary(job)


def test_pausing_stops_a_harvest_until_it_is_resumed(source):
    job = at_page_three(source.fill(45), lambda job: lifecycle.pause(job.repository))
    assert (job.status, len(source.held)) == ("assigned", 20)
    assert request_harvest(source.repository) is None
    source.heal()

    assert lifecycle.resume(source.repository) == job
    source.assert_mirrored(run_open_jobs()[0])


def test_failures_back_off_and_recover_by_themselves(source, settings):
    source.fill(5).fail(2, Reply(b"", 403))
    source.register()
    settings.RETRY_SECONDS = 5
    waits = [source.harvest() and source.repository.retry_at - timezone.now() for _ in range(2)]
    assert [round(wait / timedelta(minutes=1)) for wait in waits] == [5, 10]

    request_overdue()
    assert not Job.objects.open().exists()
    Repository.objects.update(retry_at=timezone.now())
    request_overdue()

    source.assert_mirrored(run_open_jobs()[0])
    assert (source.repository.failures, source.repository.retry_at) == (0, None)


def test_a_crash_in_a_handler_fails_only_its_job(source, monkeypatch):
    monkeypatch.setattr("harvest.intake.prepare", lambda *_: 1 / 0)

    job = source.fill(5).harvest()

    assert (job.status, source.watermarks) == ("failed", {})
    assert "ZeroDivisionError" in job.problem


def test_sweeps_are_weekly_and_staggered(source):
    source.fill(5).harvest()
    assert timedelta(days=1) < source.repository.sweep_due_at - timezone.now() < timedelta(days=7)
    Repository.objects.update(sweep_due_at=timezone.now())

    request_overdue()

    assert run_open_jobs()[0].kind == "sweep"
    assert round((source.repository.sweep_due_at - timezone.now()) / timedelta(days=1)) == 7


def test_a_scheduled_harvest_waits_out_quiet_hours_but_an_operators_does_not(source):
    now = timezone.now()
    source.fill(5).register(
        quiet_from=f"{now - timedelta(hours=1):%H:%M}", quiet_until=f"{now + timedelta(hours=2):%H:%M}"
    )

    job = request_harvest(source.repository, scheduled=True)

    assert timedelta(minutes=118) < job.not_before - now <= timedelta(hours=2)
    source.assert_mirrored(source.harvest())


def test_a_scheduled_harvest_starts_at_the_start_time(source):
    job = request_harvest(source.register(start_time="03:30"), scheduled=True)

    assert job.not_before.time() == time(3, 30)
    assert timedelta(0) < job.not_before - timezone.now() <= timedelta(days=1)
