import threading
from contextlib import contextmanager
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import connection, transaction
from django.utils import timezone

from harvest.oai.items import OAI
from publish.oai.text import stamp
from tests.factories import make_record

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def uncommitted_record(repository):
    """Another connection has stamped a record, and commits when the block ends."""
    stamped, may_commit = threading.Event(), threading.Event()

    def write():
        with transaction.atomic():
            make_record(repository, "oai:source:late", title="Late")
            stamped.set()
            may_commit.wait(20)
        connection.close()

    writer = threading.Thread(target=write)
    writer.start()
    assert stamped.wait(20)
    try:
        yield
        assert writer.is_alive(), "the request waited for the writer"
    finally:
        may_commit.set()
        writer.join()


def an_hour_later():
    return patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(hours=1))


@pytest.mark.parametrize("earlier_records", [0, 1])
def test_a_harvest_from_the_response_date_finds_a_record_that_was_being_written(oai, repository, earlier_records):
    for _ in range(earlier_records):
        make_record(repository, title="Early")
    with uncommitted_record(repository), an_hour_later():
        (page,) = oai.pages()
    assert len(list(page.iter(f"{OAI}header"))) == earlier_records
    late = repository.records.get(oai_identifier="oai:source:late")
    assert late.public_id in oai.ids(from_=page.findtext(f"{OAI}responseDate"))


def test_the_response_date_is_the_present_while_nothing_is_written(oai, repository):
    make_record(repository, title="Early")
    with an_hour_later():
        assert oai.ask("Identify").findtext(f"{OAI}responseDate") == stamp(timezone.now())


def test_the_api_and_dumps_do_not_wait_for_a_writer(client, repository):
    with uncommitted_record(repository):
        assert client.get("/api/v1/records").json()["results"] == []
        assert client.get("/api/v1/dumps/records.csv.gz").getvalue()


def test_a_look_at_the_lock_leaves_later_writes_their_patience(oai, repository):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite's timeout is touched.")
    with uncommitted_record(repository):
        oai.ask("Identify")
    assert connection.cursor().execute("PRAGMA busy_timeout").fetchone()[0] > 0
