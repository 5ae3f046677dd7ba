import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harvest.jobs import brake
from tests.installation import eventually


@pytest.fixture
def applied():
    with closing(brake.Brake()) as held:
        held.set(True)
        yield held


def slow(source):
    """So that each page is stored before the next has come."""
    source.misbehave(lambda request, body: time.sleep(0.02))
    return source


def test_a_harvest_waits_for_the_indexer_and_then_goes_on(source, applied, monkeypatch):
    looks, is_on = [], brake.is_on
    monkeypatch.setattr(brake, "is_on", lambda: looks.append(len(source.requests)) or is_on())
    slow(source.fill(200)).register()

    def release():
        eventually(lambda: len(looks) >= 3)
        applied.set(False)

    with ThreadPoolExecutor(1) as beside:
        beside.submit(release)
        source.assert_mirrored(source.harvest())
    assert looks[0] == looks[2] < len(source.requests)


def test_an_indexer_that_hangs_does_not_stop_a_harvest(source, applied, monkeypatch):
    monkeypatch.setattr(brake, "LONGEST_WAIT", 0.01)
    source.assert_mirrored(slow(source.fill(50)).harvest())


def test_a_sweep_that_finds_nothing_new_does_not_wait(source, monkeypatch):
    source.fill(50).harvest()
    waits = []
    monkeypatch.setattr(brake, "obey", waits.append)
    assert slow(source).sweep().received == 50
    assert not waits
