import multiprocessing
import random
import resource
import shutil
import signal
import threading
import time
from contextlib import contextmanager
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connections
from django.urls import reverse

from harvest.jobs import brake
from harvest.jobs.queue import cancel, claim
from harvest.models import Change, Job, LogHead, LogPosition, Record, Worker
from search import feed, indexer
from search.documents import MAX_NAMES, MAX_TEXT
from search.index import status, writer
from search.index.embedded import folders
from search.index.engine import Progress, engine
from search.indexer import Candidate, IndexingFailed, catch_up, follow, rebuild
from search.reindexing import reindex, request_reindex
from search.service import IndexUnavailable
from tests.factories import delete_record, run_job
from tests.installation import eventually
from tests.search.engines import lose_index, only_embedded
from tests.search.helpers import add, add_many, find, titles

pytestmark = pytest.mark.django_db
in_processes = pytest.mark.django_db(transaction=True)


def serving():
    return folders.root() / engine().read_progress().generation


@contextmanager
def indexer_process(work=lambda: follow(threading.Event())):
    connections.close_all()
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def test_the_index_follows_additions_edits_and_removals():
    add("First draft", key="one")
    gone = add("Short-lived")
    catch_up()
    add("Final text", key="one")
    delete_record(gone)
    catch_up()
    assert (titles(), find().total, titles("draft")) == (["Final text"], 1, [])
    assert LogPosition.objects.get(follower="index").number == LogHead.current()


def test_a_commit_whose_note_was_lost_doubles_nothing():
    catch_up()
    before = engine().read_progress()
    add_many([{"title": "Tide"}] * 3)
    catch_up()
    engine().write_progress(before)
    add("Tide")
    catch_up()
    assert find("tide").total == 4


def test_a_record_edited_between_two_batches_of_one_commit_is_held_once(monkeypatch):
    monkeypatch.setattr("search.feed.BATCH", 2)
    add_many([{"title": "Old"}] * 5)
    with Candidate() as candidate:
        candidate.step()
        add("New", key="oai:sample:0")
        eventually(lambda: not candidate.step(6) and candidate.has_passed(6))
    assert (find("old").total, find("new").total) == (4, 1)


def flip_a_byte():
    path = next(serving().glob("*.term"))
    content = bytearray(path.read_bytes())
    content[10] ^= 0xFF
    path.write_bytes(content)


DAMAGE = {
    "missing": lambda: shutil.rmtree(folders.root()),
    "no note": lambda: (serving() / "progress.json").write_text(""),
    "no meta": lambda: (serving() / "meta.json").write_text("{"),
    "file lost": lambda: next(serving().glob("*.idx")).unlink(),
    "file cut": lambda: next(serving().glob("*.fast")).write_text("cut"),
    "byte flipped": flip_a_byte,
}


@only_embedded
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_rebuilt(damage):
    add("Tide")
    catch_up()
    before = serving()
    DAMAGE[damage]()
    catch_up()
    assert (titles("tide"), serving() != before, len(engine().generations())) == (["Tide"], True, 1)


@only_embedded
@pytest.mark.parametrize("damage", ["missing", "file lost"])
def test_a_running_indexer_rebuilds_what_a_reader_finds_damaged(damage):
    add("Tide")
    with Candidate() as candidate:
        candidate.step()
        before = serving()
        DAMAGE[damage]()
        with pytest.raises(IndexUnavailable):
            find("tide")
        eventually(lambda: not candidate.step() and engine().read_progress() and serving() != before)
    assert titles("tide") == ["Tide"]


def test_a_lost_index_is_rebuilt():
    add("Tide")
    catch_up()
    lose_index()
    assert status.read().position is None
    catch_up()
    assert titles("tide") == ["Tide"]


def test_the_status_tells_what_the_index_holds_and_what_is_waiting(monkeypatch):
    monkeypatch.setattr(status, "IDS_AT_ONCE", 2)
    ids = add_many([{"title": "Tide"}] * 5)
    rebuild()
    add("Waiting")
    now = status.read()
    assert (now.position, now.behind, now.is_current, now.is_rebuilding, now.problem) == (5, 1, True, False, "")
    assert (list(status.held_ids()), status.is_intact()) == (ids, True)


def test_an_outdated_index_serves_until_its_successor_is_whole(monkeypatch):
    add_many([{"title": "Tide"}] * 5)
    catch_up()
    old = engine().read_progress()
    engine().write_progress(Progress(old.generation, version=0, position=old.position, at=old.at))
    monkeypatch.setattr("search.feed.BATCH", 2)
    monkeypatch.setattr(indexer, "SURVEY_SECONDS", 0)
    totals = []
    with Candidate() as candidate:
        while not candidate.has_passed(5):
            candidate.step()
            totals.append(find("tide").total)
    assert (totals, serving().name != old.generation) == ([5, 5, 5], True)


def test_the_index_of_another_history_is_rebuilt():
    add("Lost in a restore")
    catch_up()
    Change.objects.all().delete()
    Record.objects.all().delete()
    LogHead.objects.update(number=0)
    add_many([{"title": "Tide"}] * 2)
    catch_up()
    assert (find("lost").total, find("tide").total) == (0, 2)


def test_one_record_cannot_fill_the_index():
    names = [f"Name{number}" for number in range(MAX_NAMES + 1)]
    add("Huge", abstract="start " + "x" * MAX_TEXT + " end", creators=names, subjects=["s" * 100_000])
    catch_up()
    assert [find(word).total for word in ("start", "end", names[-2], names[-1])] == [1, 0, 1, 0]


def test_an_unreadable_record_costs_only_itself(caplog):
    Record.objects.filter(pk=add("Bad").pk).update(encoded=b"{")
    add("Good")
    catch_up()
    assert titles() == ["Good"]
    assert "Record 1 cannot be read" in caplog.text


def test_an_admin_has_the_index_rebuilt_by_a_job(admin_client):
    add_many([{"title": "Tide"}] * 3)
    catch_up()
    before = serving()
    for _ in range(2):
        admin_client.post(reverse("admin:search_index"))
    job = run_job(Job.objects.get(kind="reindex"))
    assert (job.outcome, job.percent, find("tide").total) == ("complete", 100, 3)
    assert before.name not in engine().generations()
    assert b"serving" in admin_client.get(reverse("admin:search_index")).content


def test_cancelling_a_rebuild_removes_its_folder_and_keeps_the_old_index():
    add("Tide")
    catch_up()
    job = request_reindex()
    lease = claim(job, Worker.objects.create(role=Worker.Role.RUNNER, host="tests", pid=1))
    lease.interrupt()
    assert (reindex(lease), len(engine().generations())) == (None, 2)
    cancel(job)
    assert (engine().generations(), titles("tide")) == ([serving().name], ["Tide"])


def test_staff_without_the_permission_cannot_rebuild(client, django_user_model):
    client.force_login(django_user_model.objects.create(username="guest", is_staff=True))
    assert client.post(reverse("admin:search_index")).status_code == 403


@in_processes
def test_the_reindex_command_works_beside_a_running_indexer():
    add("Tide")
    with indexer_process():
        eventually(engine().read_progress)
        before, output = serving(), StringIO()
        call_command("reindex", stdout=output)
        assert (serving() != before, titles("tide")) == (True, ["Tide"])
    assert "rebuilt from 1 records" in output.getvalue()


@in_processes
def test_whoever_lacks_the_lock_waits_for_the_indexer():
    with indexer_process() as process:
        eventually(Worker.objects.exists)
        add("Tide")
        catch_up()
        assert (titles("tide"), Worker.objects.get().pid) == (["Tide"], process.pid)


@only_embedded
@in_processes
def test_a_full_disk_is_reported_and_loses_nothing(monkeypatch):
    add("Before")
    catch_up()
    add_many([{"title": "Tide", "abstract": " ".join(f"w{n}x{m}" for m in range(300))} for n in range(100)])
    monkeypatch.setattr(indexer, "RETRY_SECONDS", 0)
    real_commit = writer.Feed.commit

    def commit_with_no_room(feed):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
        try:
            real_commit(feed)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    def work():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        monkeypatch.setattr(writer.Feed, "commit", commit_with_no_room)
        with pytest.raises(IndexingFailed, match="cannot be written"):
            catch_up()

    before = serving()
    with indexer_process(work) as process:
        process.join(60)
        assert (process.exitcode, titles()) == (0, ["Before"])
    catch_up()
    assert (find("tide").total, serving()) == (100, before)


@pytest.mark.slow
@in_processes
def test_indexers_killed_at_random_moments_lose_and_double_nothing(monkeypatch):
    monkeypatch.setattr("search.feed.BATCH", 20)
    monkeypatch.setattr(indexer, "COMMIT_SECONDS", 0)
    chance, expected = random.Random(1), {}
    for round_ in range(16):
        keys = [str(key) for key in chance.sample(range(600), 200)]
        add_many([{"title": f"round{round_}"}] * len(keys), keys=keys)
        expected |= dict.fromkeys(keys, round_)
        if round_ % 8 == 7:
            writer.request_generation()
        with indexer_process():
            time.sleep(chance.uniform(0.01, 0.3))
    catch_up()
    assert [find(f"round{n}").total for n in range(16)] == [list(expected.values()).count(n) for n in range(16)]


@pytest.mark.parametrize("is_bulk", [False, True])
def test_an_indexer_with_readers_brakes_the_harvests_until_it_has_caught_up(is_bulk, monkeypatch):
    catch_up()
    monkeypatch.setattr(feed, "BATCH", 2)
    monkeypatch.setattr(indexer, "BRAKE_SECONDS", 0)
    add_many([{"title": f"Coral {number}"} for number in range(4)])
    with Candidate(is_bulk) as candidate:
        candidate.step()
        assert brake.is_on() != is_bulk
        candidate.step()
        assert not brake.is_on()


def test_an_indexer_that_leaves_releases_the_brake(monkeypatch):
    catch_up()
    monkeypatch.setattr(feed, "BATCH", 2)
    monkeypatch.setattr(indexer, "BRAKE_SECONDS", 0)
    add_many([{"title": f"Coral {number}"} for number in range(4)])
    with Candidate() as candidate:
        candidate.step()
        assert brake.is_on()
    assert not brake.is_on()
