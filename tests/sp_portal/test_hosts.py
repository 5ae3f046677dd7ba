import uuid

import pytest
from django.core import checks
from django.db import connection
from django.db.models.functions import Now

from sp_portal import checks as ours
from sp_portal import hosts
from sp_portal.models import Host
from sp_portal.samples.provider import dublin_core
from tests.installation import Installation, eventually, kill


@pytest.fixture
def beside(db, settings, monkeypatch):
    """The errors that this host gets beside a running one that differs as given."""
    monkeypatch.setattr(hosts.time, "sleep", lambda _: Host.objects.update(seen_at=Now()))
    monkeypatch.setattr(hosts, "BEAT_SECONDS", 1)
    settings.SEARCH_URL = ""

    def errors(here=(), **differences):
        mine, other = hosts.describe(), hosts.describe()
        vars(mine).update(here)
        vars(other).update(dict(here) | differences, id=uuid.uuid4(), seen_at=Now())
        other.save()
        monkeypatch.setattr(hosts, "describe", lambda: mine)
        return [error.id[-4:] for error in checks.run_checks(tags=["hosts"], databases=["default"])]

    return errors


def test_parts_may_share_a_data_folder(beside):
    assert beside() == []


def test_a_second_host_needs_postgresql_and_opensearch(beside):
    assert beside(folder="other") == ["E003" if connection.vendor == "sqlite" else "E004"]


def test_with_opensearch_a_second_host_needs_only_postgresql(beside):
    assert beside({"index": "portal"}, folder="other") == (["E003"] if connection.vendor == "sqlite" else [])


@pytest.mark.parametrize(
    ("difference", "expected"),
    [
        ({"index": "other"}, ["E005"]),
        ({"index": ""}, ["E005"]),
        ({"cluster": "other"}, ["E005"]),
        ({"cluster": ""}, []),
        ({"key": "other"}, ["E006"]),
        ({"version": "0"}, ["E007"]),
    ],
)
def test_hosts_must_agree_on_index_key_and_version(beside, difference, expected):
    assert beside({"index": "portal", "cluster": "one"}, **difference) == expected


def test_a_host_that_has_died_or_came_with_a_backup_is_in_nobodys_way(beside, monkeypatch):
    monkeypatch.setattr(hosts, "BEAT_SECONDS", 0.01)
    monkeypatch.setattr(hosts.time, "sleep", lambda _: None)
    assert beside(folder="other", key="other") == []


def test_a_clock_that_is_off_is_refused(db, monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no clock of its own")
    ahead = ours.datetime.now(ours.UTC).replace(year=2100)
    monkeypatch.setattr(ours, "datetime", type("Clock", (), {"now": lambda _: ahead}))
    assert [error.id for error in ours.clock(["default"])] == ["sp_portal.E008"]


@pytest.mark.slow
def test_serve_refuses_to_start_on_a_second_host_that_cannot_work(portal, tmp_path):
    portal.environment["SEARCH_URL"] = ""
    portal.serve("serve", "--only", "web")
    second = Installation(tmp_path / "second")
    database = portal.environment.get("DATABASE_URL") or f"sqlite:///{portal.home}/portal.sqlite3"
    second.environment |= {"DATABASE_URL": database, "SEARCH_URL": ""}

    try:
        refusal = second.run("serve", "--only", "workers", check=False)
    finally:
        kill(second.processes())

    assert refusal.returncode == 1
    assert ("SQLite cannot be shared" if "sqlite" in database else "embedded index of its own") in refusal.stderr
    assert "SP_PORTAL_SECRET_KEY" in refusal.stderr


@pytest.mark.slow
def test_each_part_runs_alone_and_they_work_together(portal, server):
    server.repository.put("oai:1", dublin_core(title="Apart"))
    portal.serve("serve", "--only", "web")
    portal.run("add_repository", server.url)
    assert portal.workers("runner") == portal.workers("indexer") == []

    for part in ("workers", "indexer"):
        portal.start("serve", "--only", part)

    eventually(portal.exported)
    eventually(lambda: portal.evaluate("print(LogPosition.objects.filter(follower='index', number__gt=0).count())"))
    assert portal.search(q="apart")["total"] == 1
