import multiprocessing
import subprocess
import sys
import threading
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import OperationalError, connection
from django.http import HttpResponse, JsonResponse
from django.utils import timezone

from access_log import counter as counting
from access_log import visits
from access_log.allowances import Allowances
from access_log.clients import client_address
from access_log.counter import counter
from access_log.middleware import DemandMiddleware, served
from access_log.models import Receipt, Tally, Usage

pytestmark = pytest.mark.django_db

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"


@pytest.fixture
def visit(rf):
    counter.discard()

    def visit(repository_ids=(1,), method="get", response=None, **meta):
        def view(request):
            served(request, repository_ids)
            return response or HttpResponse()

        DemandMiddleware(view)(getattr(rf, method)("/", **{"HTTP_USER_AGENT": FIREFOX} | meta))

    return visit


def counted():
    counter.flush()
    return visits.collect(timezone.now())


def test_a_request_adds_one_to_each_distinct_repository(visit):
    visit([1, 2, 2, 2])
    visit([2])
    assert counted() == {1: 1, 2: 2}


def test_a_click_through_counts(visit):
    visit(response=HttpResponse(status=302))
    assert counted() == {1: 1}


def test_a_request_makes_no_query(visit, django_assert_num_queries):
    with django_assert_num_queries(0):
        visit()


@pytest.mark.parametrize(
    "how",
    [
        {"method": "head"},
        {"response": HttpResponse(status=404)},
        {"response": HttpResponse(status=500)},
        {"HTTP_SEC_PURPOSE": "prefetch;prerender"},
        {"HTTP_PURPOSE": "prefetch"},
        {"HTTP_X_MOZ": "prefetch"},
        {"HTTP_USER_AGENT": GOOGLEBOT},
        {"HTTP_USER_AGENT": GOOGLEBOT, "response": JsonResponse({})},
        {"HTTP_USER_AGENT": "OAI harvester 2.0"},
        {"HTTP_USER_AGENT": "python-requests/2.32.3"},
    ],
)
def test_what_no_reader_saw_counts_nothing(visit, how):
    visit(**how)
    assert counted() == {}


@pytest.mark.parametrize("agent", ["python-requests/2.32.3", "curl/8.5.0", "Python-urllib/3.11"])
def test_a_program_that_calls_the_api_counts(visit, agent):
    visit(HTTP_USER_AGENT=agent, response=JsonResponse({}))
    assert counted() == {1: 1}


def test_one_client_adds_only_so_much_to_a_window(visit, settings):
    settings.VISITS_PER_CLIENT = 3
    for _ in range(5):
        visit([1])
        visit([2], REMOTE_ADDR="192.0.2.9")
        counter.flush()
    assert counted() == {1: 3, 2: 3}
    visits.start_round()
    visit([1])
    assert counted() == {1: 1}


def test_web_processes_share_a_clients_allowance():
    allowances = Allowances()
    other = multiprocessing.get_context("fork").Process(target=allowances.spend, args=("reader", 2))
    other.start()
    other.join()
    assert [allowances.spend("reader", 2) for _ in range(2)] == [True, False]


def test_a_process_that_is_a_round_behind_renews_no_allowance():
    allowances = Allowances()
    allowances.catch_up(2)
    allowances.spend("reader", 1)
    allowances.catch_up(1)
    assert not allowances.spend("reader", 1)


def test_a_flood_of_clients_does_not_free_one_that_has_had_its_share():
    allowances = Allowances()
    allowances.spend("reader", 50)
    assert all(allowances.spend(str(number), 50) for number in range(120_000))
    assert not allowances.spend("reader", 1)


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "forged, 192.0.2.1", "192.0.2.1"),
        (2, "forged, 192.0.2.1, 192.0.2.2", "192.0.2.1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "", "127.0.0.1"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert client_address(rf.get("/", HTTP_X_FORWARDED_FOR=forwarded)) == address


def test_counts_outlast_a_database_error(visit):
    def refuse(execute, sql, *arguments):
        if sql.startswith("INSERT"):
            raise OperationalError("database is locked")
        return execute(sql, *arguments)

    visit()
    with connection.execute_wrapper(refuse), pytest.raises(OperationalError):
        counter.flush()
    assert counted() == {1: 1}


@pytest.mark.django_db(transaction=True)
def test_a_commit_whose_answer_is_lost_counts_once(visit, monkeypatch):
    def cut(commit=connection.commit):
        commit()
        raise OperationalError("server closed the connection unexpectedly")

    monkeypatch.setattr(counting, "FLUSH_SECONDS", 30)
    visit([1])
    with monkeypatch.context() as patch:
        patch.setattr(connection, "commit", cut)
        with pytest.raises(OperationalError):
            counter.flush()
    assert visits.collect(timezone.now()) == {1: 1}
    visit([2])
    assert counted() == {2: 1}
    counter.discard()


def test_the_receipt_of_a_process_long_gone_is_dropped():
    visits.add_once(1, 1, {})
    visits.roll_up(today := timezone.now().date())
    assert Receipt.objects.exists()
    visits.roll_up(today + timedelta(days=31))
    assert not Receipt.objects.exists()


def test_each_visit_is_collected_once_on_its_side_of_an_edge():
    edge = datetime(2026, 5, 1, tzinfo=UTC)
    visits.add_visits({1: 2}, edge - timedelta(seconds=1))
    visits.add_visits({1: 5}, edge)
    assert visits.collect(edge) == {1: 2}
    visits.add_visits({1: 10}, edge - timedelta(seconds=1))
    assert visits.collect(edge + timedelta(days=1)) == {1: 15}
    assert dict(Usage.objects.values_list("day", "count")) == {date(2026, 4, 30): 12, date(2026, 5, 1): 5}


def test_old_days_are_rolled_up_into_months():
    for day in ("2024-01-20", "2024-03-01", "2024-03-02", "2024-03-31", "2026-04-15"):
        Usage.objects.create(repository_id=1, day=day, count=3)
    visits.roll_up(date(2026, 5, 1))
    rolled = {str(day): count for day, count in Usage.objects.values_list("day", "count")}
    assert rolled == {"2024-01-01": 3, "2024-03-01": 9, "2026-04-15": 3}


@pytest.mark.django_db(transaction=True)
def test_counts_are_written_in_the_background(visit, monkeypatch):
    monkeypatch.setattr(counting, "FLUSH_SECONDS", 0.01)
    visit([7])
    deadline = time.monotonic() + 20
    while not Tally.objects.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert visits.collect(timezone.now()) == {7: 1}


@pytest.mark.django_db(transaction=True)
def test_discarding_leaves_no_writer_behind(visit, monkeypatch):
    monkeypatch.setattr(counting, "FLUSH_SECONDS", 30)
    before = set(threading.enumerate())
    visit()
    assert set(threading.enumerate()) - before
    counter.discard()
    assert not set(threading.enumerate()) - before


@pytest.mark.slow
def test_several_processes_write_their_last_counts_as_they_exit(tmp_path, monkeypatch):
    monkeypatch.setenv("SP_PORTAL_HOME", str(tmp_path / "own"))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "sp_portal.settings")
    shell = [sys.executable, "manage.py", "shell", "-v0", "-c"]
    count = "from access_log.counter import *; [counter.add(Visit(1, str(n), '', False, {4})) for n in range(30)]"
    assert [process.wait() for process in [subprocess.Popen([*shell, count]) for _ in range(2)]] == [0, 0]
    report = "from access_log.visits import *; print(dict(collect(timezone.now())))"
    assert subprocess.check_output([*shell, report], text=True).strip() == "{4: 60}"
