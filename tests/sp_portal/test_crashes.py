"""Killed processes and a full disk must lose and duplicate nothing."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random
from urllib.request import HTTPCookieProcessor, Request, build_opener

import pytest

from sp_portal.samples.provider import dublin_core
from tests.harvest.source import LONG_AGO, Source, name
from tests.installation import eventually, installed, kill, postgres
from tests.servers import own_postgres

pytestmark = pytest.mark.slow

LOG = """
from harvest.models import *
print([Change.objects.count(), LogHead.current(), Original.objects.count(), Repository.objects.get().record_count])
"""


def fill(server, count):
    source, random = Source(server), Random(1)
    server.repository.page_size = 50
    for number in range(count):
        xml = dublin_core(title=f"Title {number}", description=random.randbytes(600).hex(" ", 4))
        server.repository.put(name(number), xml, at=LONG_AGO)
    return source


def assert_whole(portal, source):
    count = len(source.offered)
    assert sorted((record["oai_identifier"], record["title"]) for record in portal.exported()) == sorted(
        source.offered.items()
    )
    assert portal.evaluate(LOG) == [count] * 4
    assert eventually(lambda: portal.search()["total"] == count)


@pytest.mark.parametrize("victim", ["runner", "indexer", "everything"])
def test_kill_9_at_random_moments(portal, server, victim):
    source, random = fill(server, 4000), Random(victim)
    portal.run("add_repository", server.url, "--slug", "test")
    allowed = 0

    def paced(*_):
        # Holds the list back between rounds, so that every kill falls within the harvest.
        while len(source.requests) > allowed:
            time.sleep(0.01)

    source.requests.clear()
    source.misbehave(paced)
    portal.serve()
    for _ in range(4):
        victims = portal.processes() if victim == "everything" else eventually(lambda: portal.workers(victim))
        goal, allowed = len(source.requests) + random.randint(2, 8), len(source.requests) + 16
        eventually(lambda goal=goal: len(source.requests) >= goal, pause=0.001)
        time.sleep(random.random() * (1.5 if victim == "indexer" else 0.02))
        kill(victims)
        if victim == "everything":
            portal.serve()
    allowed = 10**6

    eventually(lambda: portal.search()["total"] >= 4000)
    assert_whole(portal, source)


@pytest.fixture
def small_disk():
    # Not under pytest's own folder, which PostgreSQL's user may not enter.
    folder = tempfile.mkdtemp()
    try:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m,mode=777", "tmpfs", folder]).returncode:
            pytest.skip("Mounting a small disk takes root on Linux.")
        yield folder
        subprocess.run(["umount", "--lazy", folder], check=True)
    finally:
        os.rmdir(folder)


@pytest.mark.parametrize("free_kilobytes", [600, 5000])
def test_a_full_disk(small_disk, server, free_kilobytes):
    source = fill(server, 4000)
    with ExitStack() as stack:
        tablespace, url = "", None
        if os.environ.get("DATABASE_URL"):
            # A server of its own: the full disk would fail other tests' checkpoints.
            tablespace, url = "small", stack.enter_context(own_postgres()).url
            os.mkdir(f"{small_disk}/tables")
            shutil.chown(f"{small_disk}/tables", "postgres")
            postgres(f"CREATE TABLESPACE {tablespace} LOCATION '{small_disk}/tables'", url=url)
        portal = stack.enter_context(installed(Path(small_disk) / "portal", tablespace, url))
        portal.run("add_repository", server.url, "--slug", "test")
        with open(f"{small_disk}/ballast", "wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(small_disk).free - 1000 * free_kilobytes)

        failed = portal.run("harvest", "test", check=False)
        os.remove(f"{small_disk}/ballast")
        portal.run("harvest", "test")

        assert failed.returncode == 1
        assert "disk" in failed.stderr
        assert "Traceback" not in failed.stderr
        portal.serve()
        assert_whole(portal, source)


def test_readers_and_admins_meet_no_lock_during_a_large_harvest(portal, server):
    source = fill(server, 15_000)
    portal.run("add_repository", server.url, "--slug", "test")
    portal.evaluate("from django.contrib.auth.models import User; User.objects.create_superuser('admin', password='x')")
    portal.serve()
    cookies = HTTPCookieProcessor()
    browser = build_opener(cookies)
    browser.open(f"{portal.url}/admin/login/")

    def post(path, fields):
        token = next(cookie.value for cookie in cookies.cookiejar if cookie.name == "csrftoken")
        return browser.open(Request(portal.url + path, fields.encode(), {"X-CSRFToken": token}), timeout=60).url

    post("/admin/login/", "username=admin&password=x")
    rounds = 0
    # Any server error raises.
    while not rounds or portal.search()["total"] < 15_000:
        rounds += 1
        assert post("/admin/auth/group/add/", f"name=group{rounds}").endswith("/auth/group/")
        for path in "/search?q=title", "/dashboard/", "/admin/harvest/job/":
            browser.open(portal.url + path, timeout=60).read()

    assert_whole(portal, source)
