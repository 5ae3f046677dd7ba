"""Backups, moves and upgrades as an operator runs them."""

import os
import re
import stat
import subprocess
import time

import pytest

from tests.harvest.source import Source, offset
from tests.installation import Installation, eventually, installed

pytestmark = pytest.mark.slow
needs_postgresql = pytest.mark.skipif("DATABASE_URL" not in os.environ, reason="needs PostgreSQL")
needs_sqlite = pytest.mark.skipif("DATABASE_URL" in os.environ, reason="is about SQLite")

IDENTITY = """
import json; from django.conf import settings; from publish.models import Identity
print(json.dumps([settings.SECRET_KEY, Identity.objects.get().namespace]))
"""


def titles(portal):
    return {record["oai_identifier"]: record["title"] for record in portal.exported()}


def test_a_backup_taken_during_a_harvest_restores_to_a_portal_that_passes_doctor(portal, server, tmp_path):
    source, file, is_backed_up = Source(server).fill(1500), tmp_path / "file", False
    server.repository.page_size = 2
    portal.run("add_repository", server.url, "--slug", "test")

    def paced(request, _):
        # Pages are committed all through the backup, and the last ones wait for its end.
        time.sleep(0 if is_backed_up else 0.02)
        eventually(lambda: is_backed_up or offset(request) < 1400)

    source.misbehave(paced)
    harvest = portal.start("harvest", "test", stdout=subprocess.DEVNULL)
    eventually(lambda: len(source.requests) > 30)
    said = portal.run("backup", str(file)).stdout
    is_backed_up, server.repository.page_size = True, 200
    assert harvest.wait() == 0
    assert 0 < (saved := int(re.search(r"([\d,]+) records", said)[1].replace(",", ""))) < 1500

    with installed(tmp_path / "restored") as restored:
        restored.run("restore", str(file))

        assert restored.run("doctor", "--no-repair").stdout.endswith("All is well.\n")
        assert len(titles(restored)) == saved
        assert restored.evaluate(IDENTITY) == portal.evaluate(IDENTITY)
        restored.run("harvest", "test")
        assert titles(restored) == source.offered


@needs_postgresql
def test_an_installation_moves_to_postgresql_and_goes_on_harvesting(portal, server):
    source, before = Source(server).fill(30), Installation(portal.home)
    del before.environment["DATABASE_URL"]
    before.run("add_repository", server.url, "--slug", "test")
    before.run("harvest", "test")
    records, identity = before.exported(), before.evaluate(IDENTITY)

    said = portal.run("move_to_postgresql").stdout

    assert re.search(r"harvest_record +30 ", said)
    assert (portal.exported(), portal.evaluate(IDENTITY)) == (records, identity)
    source.put(30)
    portal.run("harvest", "test")  # which needs the sequences of jobs and originals
    assert titles(portal) == source.offered
    portal.run("doctor", "--no-repair")
    assert "is in PostgreSQL" in before.run("export_records", check=False).stderr
    assert "holds a portal already" in portal.run("move_to_postgresql", check=False).stderr


@needs_sqlite
def test_an_upgrade_backs_up_first_and_that_backup_mends_a_ruined_database(portal, server):
    portal.home.mkdir(mode=0o755)
    portal.run("add_repository", server.url, "--slug", "test")
    portal.run("migrate", "operations", "zero")  # as an older version left it

    upgrade = portal.run("export_repositories")

    [file] = (portal.home / "backups").iterdir()
    assert str(file) in upgrade.stderr
    for secret in file, portal.home / "portal.sqlite3", portal.home / "secret-key":
        assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    (portal.home / "portal.sqlite3").write_bytes(b"ruined" * 9999)
    assert "cannot be read" in portal.run("restore", str(file), check=False).stderr
    portal.run("restore", str(file), "--replace")
    assert portal.run("export_repositories").stdout == upgrade.stdout


@needs_postgresql
def test_no_upgrade_runs_beneath_a_serve_on_another_host(portal, tmp_path):
    portal.serve()
    other = Installation(tmp_path / "other")
    other.environment["DATABASE_URL"] = portal.environment["DATABASE_URL"]
    other.run("migrate", "operations", "zero", "--skip-checks")

    assert "Stop it on every host first" in other.run("export_repositories", check=False).stderr


def test_no_restore_runs_beneath_a_harvest(portal, server, tmp_path):
    source, is_over = Source(server).fill(3), False
    portal.run("add_repository", server.url, "--slug", "test")
    portal.run("backup", file := str(tmp_path / "file"))
    source.requests.clear()
    source.misbehave(lambda *_: eventually(lambda: is_over) and None)
    harvest = portal.start("harvest", "test", stdout=subprocess.DEVNULL)
    eventually(lambda: source.requests)

    refusal = portal.run("restore", file, "--replace", check=False)

    is_over = True
    assert "process is using the database" in refusal.stderr
    assert harvest.wait() == 0


def test_the_deployment_check_is_clean_once_an_https_address_is_set(portal):
    portal.environment["SP_PORTAL_URL"] = "https://search.example.org"

    assert "no issues" in portal.run("check", "--deploy", "--fail-level", "WARNING").stdout


@needs_postgresql
def test_a_command_that_lacks_database_url_leaves_the_data_folder_alone(portal, server, tmp_path):
    Source(server).fill(3)
    portal.run("add_repository", server.url, "--slug", "test")
    portal.run("harvest", "test")
    portal.run("backup", file := str(tmp_path / "file"))
    forgetful = Installation(portal.home)
    del forgetful.environment["DATABASE_URL"]

    for command in ["doctor"], ["restore", file]:
        assert "Set DATABASE_URL" in forgetful.run(*command, check=False).stderr

    portal.run("doctor", "--no-repair")
