"""What those who harvest us see across a restore."""

import re
import time

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError
from django.utils import timezone

from harvest.models import Job, Record, Repository
from harvest.quality.takedowns import take_down
from sp_portal.database import serve_lock
from sp_portal.operations.archive import Backup
from tests.factories import delete_record, make_record, make_repository

pytestmark = pytest.mark.slow


class Follower:
    """Keeps a copy by the changes feed, and another by OAI-PMH."""

    def __init__(self, client):
        self.client, self.cursor, self.since = client, 0, "2000-01-01T00:00:00Z"
        self.by_feed, self.by_oai = {}, {}

    def catch_up(self):
        page = self.client.get("/api/v1/changes", {"cursor": self.cursor}).json()
        self.cursor = page["next_cursor"]
        self.by_feed |= {change["id"]: change["record"] and change["record"]["title"] for change in page["results"]}
        xml = self.client.get("/oai", {"verb": "ListRecords", "metadataPrefix": "oai_dc", "from": self.since}).text
        self.since = re.search("<responseDate>(.*?)<", xml)[1]
        for record in xml.split("<record>")[1:]:
            title = re.search("<dc:title.*?>(.*?)<", record)
            self.by_oai[re.search("<identifier>oai:.*?:(.*?)<", record)[1]] = title and title[1]
        assert self.by_feed == self.by_oai
        return sorted(filter(None, self.by_feed.values()))


def test_harvesters_end_up_with_just_what_the_restored_portal_holds(run, client, admin_client, tmp_path):
    repository = make_repository()
    edited, deleted, erased = (make_record(repository, title=title) for title in ("Edited", "Deleted", "Erased"))
    run("backup", file := tmp_path / "file")
    make_record(repository, edited.oai_identifier, title="Edited later")
    delete_record(deleted)
    take_down(erased, "By court order", erase=True)
    added = make_record(repository, title="Added later")
    make_record(make_repository("later"), title="From a later repository")
    time.sleep(1)  # datestamps count in seconds
    follower = Follower(client)
    assert follower.catch_up() == ["Added later", "Edited later", "From a later repository"]

    said = run("restore", file, "--replace")

    assert follower.catch_up() == ["Deleted", "Edited"]
    assert not Record.objects.get(public_id=erased.public_id).originals.exists()
    assert Repository.objects.get(slug="later").status == Repository.Status.PAUSED
    assert "paused until you have checked them: later" in said
    assert Backup(type(file)(re.search(r"kept as (\S+)", said)[1])).manifest.tallies["harvest_record"].rows == 5
    assert not Session.objects.exists()
    assert Job.objects.get(kind="sweep", repository=repository).not_before <= timezone.now()
    assert "repaired" not in run("doctor", "--no-repair")

    make_record(repository, added.oai_identifier, title="Harvested again")
    assert follower.catch_up() == ["Deleted", "Edited", "Harvested again"]

    run("restore", file, "--replace")
    assert follower.catch_up() == ["Deleted", "Edited"]


def test_no_restore_runs_beneath_serve(run, tmp_path):
    make_repository()
    run("backup", file := tmp_path / "file")

    with serve_lock(), pytest.raises(CommandError, match="`serve` is running"):
        run("restore", file)
