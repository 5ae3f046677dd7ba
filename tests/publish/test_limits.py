import multiprocessing
import re
from types import SimpleNamespace

import pytest

from publish.api import limits
from publish.models import Token

pytestmark = pytest.mark.django_db
URL = "/api/v1/repositories"


@pytest.fixture(autouse=True)
def clock(settings, monkeypatch):
    settings.API_RATE, settings.API_TOKEN_RATE = 2, 4
    clock = SimpleNamespace(time=lambda: 6000 + 15)
    monkeypatch.setattr(limits, "time", clock)
    # Under a random key, two callers would share a counter once in 65,536 runs.
    monkeypatch.setattr(limits, "secrets", SimpleNamespace(token_bytes=bytes))
    return clock


def statuses(client, count, **extra):
    return [client.get(URL, **extra).status_code for _ in range(count)]


def test_a_caller_past_the_limit_is_told_how_long_to_wait(client, clock):
    assert statuses(client, 2) == [200, 200]
    refusal = client.get(URL)
    assert (refusal.json()["error"]["code"], refusal["Retry-After"]) == ("too_many_requests", "45")
    clock.time = lambda: 6000 + 15 + 45
    assert statuses(client, 1) == [200]


def test_each_address_has_its_own_allowance(client):
    assert statuses(client, 3, REMOTE_ADDR="192.0.2.1")[-1] == 429
    assert statuses(client, 1, REMOTE_ADDR="192.0.2.2") == [200]


def test_an_ipv6_network_counts_as_one_address(client):
    statuses(client, 2, REMOTE_ADDR="2001:db8::1")
    assert statuses(client, 1, REMOTE_ADDR="2001:db8::2") == [429]


def test_no_address_is_kept(client, home):
    client.get(URL, REMOTE_ADDR="192.0.2.1")
    assert b"192.0.2.1" not in (home / "api-rates").read_bytes()


def test_a_token_raises_the_limit(client):
    headers = {"Authorization": f"Bearer {Token(name='Library').issue()}"}
    assert statuses(client, 5, headers=headers) == [200, 200, 200, 200, 429]


def test_an_unknown_token_is_refused_and_counted_against_its_address(client):
    assert statuses(client, 3, headers={"Authorization": "Bearer wrong"}) == [401, 401, 429]


def test_oai_pmh_is_not_limited(client):
    assert {client.get("/oai?verb=Identify").status_code for _ in range(4)} == {200}


def test_processes_share_one_count():
    def call():
        for _ in range(200):
            limits.count_request("192.0.2.1", False)

    processes = [multiprocessing.get_context("fork").Process(target=call) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert limits.count_request("192.0.2.1", False)[0] == 601


def test_staff_see_a_new_token_once(admin_client, client):
    page = admin_client.post("/admin/publish/token/add/", {"name": "Library"}).text
    secret = re.search(r"Bearer ([\w-]+)", page)[1]
    assert statuses(client, 3, headers={"Authorization": f"Bearer {secret}"}) == [200] * 3
    assert secret not in admin_client.get(f"/admin/publish/token/{Token.objects.get().pk}/change/").text
