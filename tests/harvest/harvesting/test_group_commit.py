import threading
from concurrent.futures import wait
from contextlib import contextmanager

import pytest
from django.db import DatabaseError, connection, transaction

from harvest.harvesting import desk, group_commit
from harvest.jobs.lease import LeaseLost
from harvest.models import LogPosition

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def crowded(monkeypatch):
    monkeypatch.setattr(desk, "CROWD", 1)


@contextmanager
def waiting_together():
    pages, go = [], threading.Event()
    with desk.in_use():
        desk.submit(go.wait, 20)
        yield pages
        go.set()
        assert not wait(pages, 20).not_done


def page(name, then=lambda: None, after=None, prepare=lambda: None):
    @transaction.atomic
    def write():
        LogPosition.objects.create(follower=name)
        then()

    return group_commit.submit(lambda: prepare() or write, after)


def stored():
    return set(LogPosition.objects.values_list("follower", flat=True))


def lose_lease():
    raise LeaseLost


def break_a_constraint():
    LogPosition.objects.create(follower="a")


def test_pages_that_wait_together_are_committed_together():
    steps = []

    def note():
        steps.append("write")
        transaction.on_commit(lambda: steps.append("commit"))

    with waiting_together() as pages:
        pages += [page(name, note) for name in "ab"]

    assert (steps, stored()) == (["write", "write", "commit", "commit"], {"a", "b"})


@pytest.mark.parametrize("fault", [{"then": lose_lease}, {"then": break_a_constraint}, {"prepare": lose_lease}])
def test_a_failing_page_stops_its_own_harvest_and_no_other(fault):
    with waiting_together() as pages:
        pages += page("a"), page("b", **fault), page("c")
        pages.append(page("after b", after=pages[1]))

    assert [each.exception() is None for each in pages] == [True, False, True, False]
    assert stored() == {"a", "c"}


def test_no_page_counts_as_stored_when_the_whole_transaction_is_lost():
    def lose_transaction():
        connection.connection.rollback()  # as SQLite does by itself when the disk is full
        raise DatabaseError("database or disk is full")

    with waiting_together() as pages:
        pages += page("a"), page("b", lose_transaction), page("c")

    assert [str(each.exception()) for each in pages] == ["database or disk is full"] * 3
    assert not stored()


def test_a_page_is_prepared_only_once_the_one_before_it_is_committed():
    seen = []

    with waiting_together() as pages:
        pages.append(page("a"))
        pages.append(page("b", after=pages[0], prepare=lambda: seen.append((stored(), connection.in_atomic_block))))

    assert seen == [({"a"}, False)]
