import re
import signal
import stat
import subprocess
import threading
import time
from contextlib import ExitStack

import pytest

from sp_portal.samples.provider import SampleRepository, dublin_core
from sp_portal.samples.server import SampleServer
from tests.harvest.source import Source, offset
from tests.installation import eventually

pytestmark = pytest.mark.slow


def test_the_first_run_is_safe_and_shows_a_password_once(portal):
    server = portal.serve()
    password = re.search(r"password (\S+)", portal.greeting)[1]

    assert portal.url.startswith("http://127.0.0.1:")
    assert stat.S_IMODE((portal.home / "secret-key").stat().st_mode) == 0o600
    assert portal.evaluate(f"print(int(User.objects.get(username='admin').check_password('{password}')))") == 1
    assert "Another `serve`" in portal.run("serve", "--port", "0", check=False).stderr
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0
    assert portal.processes() == []
    portal.serve()
    assert "password" not in portal.greeting


def test_a_service_keeps_the_first_password_out_of_its_log(portal):
    portal.environment["SP_PORTAL_LOG_FORMAT"] = "json"
    portal.serve("serve", "--only", "web")
    password = (path := portal.home / "first-password").read_text().strip()

    assert (password in portal.greeting, stat.S_IMODE(path.stat().st_mode)) == (False, 0o600)
    assert portal.evaluate(f"print(int(User.objects.get(username='admin').check_password('{password}')))") == 1


def test_every_part_that_dies_is_restarted(portal, server):
    supervisor = portal.serve()
    for part in eventually(lambda: len(supervisor.children()) == 4 and supervisor.children()):
        part.kill()
    server.repository.put("oai:1", dublin_core(title="Survivor"))
    portal.run("add_repository", server.url)

    assert eventually(lambda: portal.search(q="survivor")["total"]) == 1


def test_the_parts_do_not_outlive_a_killed_supervisor(portal):
    portal.serve().kill()

    assert eventually(lambda: not portal.processes(), 20)


def test_harvest_works_beside_serve(portal, server):
    portal.serve()
    Source(server).fill(25)
    portal.run("add_repository", server.url, "--slug", "test")

    assert "test: complete" in portal.run("harvest", "test").stdout
    assert portal.search()["total"] == 25


def test_harvest_exits_with_an_error_when_a_list_is_incomplete(portal, server):
    source = Source(server).fill(25)
    portal.run("add_repository", server.url, "--slug", "test")
    source.misbehave(lambda *_: b"<html><title>Down \x1b[31m</title>")

    done = portal.run("harvest", "--all", check=False)

    assert done.returncode == 1
    assert "test: incomplete" in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_harvest_that_follows_a_killed_one_resumes_at_once(portal, server, number):
    source, hung = Source(server).fill(55), threading.Event()
    portal.run("add_repository", server.url, "--slug", "test")

    def hangs(request, _):
        if offset(request) == 30:
            hung.set()
            time.sleep(60)

    source.misbehave(hangs)
    first = portal.start("harvest", "test", stderr=subprocess.DEVNULL)
    assert hung.wait(60)
    eventually(lambda: len(portal.exported()) == 30)
    first.send_signal(number)
    first.wait(20)
    source.heal()
    source.requests.clear()

    portal.run("harvest", "test")

    assert offset(source.requests[0]) == 30
    assert len(portal.exported()) == 55


def test_a_database_from_a_newer_version_is_refused(portal):
    portal.evaluate(
        "from django.db import connection; from django.db.migrations.recorder import MigrationRecorder as R;"
        "R(connection).record_applied('harvest', '9999_future')"
    )

    assert "newer version" in portal.run("export_records", check=False).stderr


def test_no_migration_runs_beneath_a_running_serve(portal):
    portal.serve()
    portal.run("migrate", "sessions", "zero")

    assert "Stop that one first" in portal.run("export_records", check=False).stderr


def test_the_demo_is_searchable_and_leaves_the_installation_alone(portal):
    portal.environment["DATABASE_URL"] = "postgres:///no-such-database"
    demo = portal.serve("demo")
    try:
        found, in_a_pdf = portal.search(q="coral"), portal.search(q="zooxanthellae")
    finally:
        demo.terminate()

    assert {hit["repository"] for hit in found["results"]} == {"marine"}
    assert [hit["repository"] for hit in in_a_pdf["results"]] == ["openshelf"]
    assert all(f" {role} " in portal.greeting for role in ("reader", "manager", "curator", "operator", "admin"))
    assert demo.wait(30) == 0
    assert not portal.home.exists()


def test_many_repositories_are_shared_among_processes(portal, tmp_path):
    with ExitStack() as stack:
        sources = [
            Source(stack.enter_context(SampleServer(SampleRepository(page_size=10)))).fill(25) for _ in range(20)
        ]
        (tmp_path / "list.csv").write_text("\n".join(["base_url", *(source.server.url for source in sources)]))
        portal.run("import_repositories", str(tmp_path / "list.csv"))

        assert portal.run("harvest", "--all").stdout.count("complete. 25 listed, 25 added") == 20
    assert {len(source.asked("ListRecords")) for source in sources} == {3}
    assert portal.processes() == []
