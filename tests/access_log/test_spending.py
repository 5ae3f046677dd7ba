"""Limits that hold across hosts. Another host is one with another data folder and nothing in memory."""

import pytest
from django.db import connection
from django.utils import timezone

from access_log import spending, visits
from access_log.counter import Visit, counter
from access_log.models import Spending
from publish.api import limits
from tests.access_log.test_counting import FIREFOX

pytestmark = [pytest.mark.django_db, pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")]


@pytest.fixture
def next_host(settings, tmp_path_factory, monkeypatch):
    settings.MAY_SPAN_HOSTS = True
    monkeypatch.setattr(spending, "_newest", {})

    def move():
        settings.HOME = tmp_path_factory.mktemp("host")
        counter.discard()

    return move


def test_a_reader_has_one_allowance_on_all_hosts_and_a_new_one_each_window(next_host, settings):
    settings.VISITS_PER_CLIENT = 5
    counted = []
    for host in range(4):
        next_host()
        if host == 3:
            visits.start_round()
        for _ in range(3):
            counter.add(Visit(0, "192.0.2.1", FIREFOX, False, {1}))
        counter.flush()
        counted.append(visits.collect(timezone.now())[1])
    assert counted == [3, 2, 0, 3]


def test_api_calls_are_counted_across_hosts_and_forgotten_after_their_minute(next_host, monkeypatch):
    counts = []
    for second in (6000, 6030, 6060):
        next_host()
        monkeypatch.setattr(limits, "time", type("Clock", (), {"time": lambda second=second: second}))
        counts.append(limits.count_request("192.0.2.1", False))
    assert (counts, Spending.objects.count()) == ([(1, 60), (2, 30), (1, 60)], 1)


def test_dump_slots_are_shared_by_all_hosts(next_host, settings):
    settings.DUMPS_AT_ONCE = 1
    slot = limits.take_dump_slot()
    next_host()
    assert limits.take_dump_slot() is None
    slot.release()
    limits.take_dump_slot().release()
