import os
import shutil

import pytest
from django.db import connections
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from access_log.counter import counter
from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import SampleServer
from tests.installation import installed
from tests.servers import own_index

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    """Each test has a data folder and an index of its own."""
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    with own_index() as settings.SEARCH_URL:
        yield settings.HOME
    counter.discard()


@pytest.fixture
def server():
    """An empty OAI-PMH provider on loopback: fill `server.repository`, harvest `server.url`."""
    with SampleServer(SampleRepository(page_size=10)) as running:
        yield running


@pytest.fixture
def page(live_server, monkeypatch):
    """A Chromium page whose relative URLs lead to `live_server`. Mark the test `browser`."""
    from playwright.sync_api import sync_playwright

    # Playwright runs an event loop on this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install Chromium, or name it in CHROMIUM."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield browser.new_context(base_url=live_server.url).new_page()
        browser.close()
        connections.close_all()  # Django keeps those made under this loop apart from the others


@pytest.fixture
def source(server, transactional_db):
    """`server`, with the means to register it, make it misbehave and harvest it."""
    from tests.harvest.source import Source

    return Source(server)


@pytest.fixture
def portal(tmp_path):
    with installed(tmp_path / "portal") as installation:
        yield installation


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown():
    counter.discard()  # its writer must stop before the database is taken away
