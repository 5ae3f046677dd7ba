import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from harvest.jobs.queue import assign, claim
from harvest.jobs.runner import run_until_closed
from harvest.models import Job, Repository, Worker
from search.fulltext import fetching, jobs, tasks
from search.fulltext.models import Document, Switch
from sp_portal.samples.pdf import pdf
from sp_portal.samples.provider import dublin_core
from tests.factories import make_repository
from tests.installation import eventually
from tests.search.fulltext.conftest import Site


def test_a_portal_without_full_text_gets_no_job(db):
    make_repository()
    tasks.tick()
    assert not Job.objects.exists()


def test_nothing_is_fetched_from_a_host_that_a_harvest_wants(site):
    assign(Job.HARVEST, site.repository)
    document = site.outcome(site.pdf())
    assert (site.requests, document.status, document.failures) == ([], Document.Status.WAITING, 0)


def test_a_harvest_can_start_while_its_repository_has_a_full_text_job(site):
    site.add(site.pdf())
    tasks.tick()
    worker = Worker.objects.create(role=Worker.Role.RUNNER, host="tests", pid=1)
    assert claim(Job.objects.get(), worker)
    assert claim(assign(Job.HARVEST, site.repository), worker)


def test_few_jobs_are_open_at_once_and_repositories_take_turns(site, server, monkeypatch):
    monkeypatch.setattr(tasks, "MOST_JOBS", 2)
    monkeypatch.setattr(jobs, "TURN", timedelta(0))
    sites = [site, Site(server, "second"), Site(server, "third")]
    for each in sites:
        each.add(site.pdf())
    tasks.tick()
    site.fetch()
    tasks.tick()
    served = [job.arguments["switch"] for job in Job.objects.order_by("pk")]
    assert served == [sites[number].switch.pk for number in (0, 1, 2, 0)]


@pytest.mark.parametrize("reason", ["paused", "quiet", "off"])
def test_a_repository_at_rest_is_not_asked(site, reason):
    site.add(site.pdf())
    tasks.tick()
    now = timezone.localtime()
    quiet = {"quiet_from": (now - timedelta(hours=1)).time(), "quiet_until": (now + timedelta(hours=1)).time()}
    Repository.objects.update(**{"paused": {"status": "paused"}, "quiet": quiet}.get(reason, {"name": "Off"}))
    Switch.objects.update(is_on=reason != "off")
    site.fetch()
    assert not site.requests


def test_a_document_is_fetched_once_until_its_repository_edits_the_record(site):
    record = site.add(site.pdf())
    site.fetch()
    site.fetch()
    assert site.asked == ["/paper.pdf"]
    Document.objects.update(datestamp="2020-01-01")
    site.add(site.pdf(), key=record.oai_identifier, title="Edited")
    site.fetch()
    assert site.asked == ["/paper.pdf"] * 2


@pytest.mark.slow
def test_jobs_on_threads_never_ask_one_host_at_once(server, transactional_db, monkeypatch):
    monkeypatch.setattr(fetching, "PAUSE_SECONDS", 0)
    # The transport's own lock holds only within a process, so the jobs must do without it.
    monkeypatch.setattr(
        "harvest.oai.transport._turns", type("Unlocked", (), {"__getitem__": lambda *_: threading.Lock()})()
    )
    sites = [Site(server, f"site-{number}") for number in range(3)]
    busy, overlaps = threading.Lock(), []

    def answer(request):
        overlaps.append(busy.locked())
        with busy:
            time.sleep(0.1)
        return server.answer_truly(request)

    server.answer = answer
    for site in sites * 2:
        site.add(site.pdf())
    tasks.tick()
    run_until_closed(list(Job.objects.open()))
    assert Document.objects.filter(status=Document.Status.READ).count() == 6
    assert not any(overlaps)


@pytest.mark.slow
def test_a_running_portal_finds_and_reads_a_document_by_itself(portal, server):
    url = server.publish("/paper.pdf", pdf("All about axolotls"), "application/pdf")
    server.repository.put("oai:test:1", dublin_core(title="Salamanders", identifier=url, rights="openAccess"))
    portal.run("add_repository", server.url, "--slug", "test")
    portal.run("harvest", "test")
    portal.evaluate("Switch.objects.create(repository=Repository.objects.get())")
    serving = portal.serve()
    try:
        assert eventually(lambda: portal.search(q="axolotl")["results"], 120, 0.5)[0]["title"] == "Salamanders"
    finally:
        serving.terminate()
        serving.wait(30)
