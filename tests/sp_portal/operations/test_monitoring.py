from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from prometheus_client.parser import text_string_to_metric_families

from search.indexer import catch_up
from tests.factories import make_record, make_repository

TOKEN = {"Authorization": "Bearer a-long-enough-token"}


def samples(text):
    return {
        (sample.name.removeprefix("sp_portal_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@pytest.fixture
def token(settings):
    settings.METRICS_TOKEN = "a-long-enough-token"


@pytest.fixture
def database_down(db):
    def refuse(*_):
        raise OperationalError

    with connection.execute_wrapper(refuse):
        yield


def test_it_is_ready_once_an_index_serves(client, transactional_db):
    assert client.get("/readyz").status_code == 503
    catch_up()
    assert client.get("/readyz").status_code == 200


def test_a_database_that_is_down_is_reported_by_every_probe(client, token, database_down):
    assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [503, 503]
    assert samples(client.get("/metrics", headers=TOKEN).text)["database_up",] == 0


@pytest.mark.django_db
def test_there_are_no_metrics_until_a_token_is_set(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize("header", ["", "Bearer wrong", "Basic a-long-enough-token", "Bearer é"])
def test_metrics_need_the_token(client, token, header):
    assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_tell_of_the_installation_without_reading_the_records(client, token, transactional_db):
    repository = make_repository(failures=2)
    make_record(repository, title="Coral")
    catch_up()
    make_record(repository, title="Kelp")

    with CaptureQueriesContext(connection) as queries:
        found = samples(client.get("/metrics", headers=TOKEN).text)

    expected = {"records": 2, "repositories_failing": 1, "index_up": 1, "index_backlog": 1, "database_up": 1}
    assert {name: found[name,] for name in expected} == expected
    assert not [query for query in queries if '"harvest_record"' in query["sql"]]


@pytest.mark.slow
def test_any_web_process_counts_the_requests_of_all(portal):
    portal.environment["SP_PORTAL_METRICS_TOKEN"] = "a-long-enough-token"
    portal.serve()
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(portal.get, ["/robots.txt?q=private"] * 120))

    for _ in range(4):
        with urlopen(Request(f"{portal.url}/metrics", headers=TOKEN)) as reply:
            text = reply.read().decode()
        assert samples(text)["request_seconds_count", "/robots.txt", "200"] == 120
    assert "private" not in text
    assert len(list(portal.home.glob("metrics/*/*"))) > 1
