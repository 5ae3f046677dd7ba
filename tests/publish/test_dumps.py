import csv
import gzip
import io
import json

import pytest

from harvest.export import record_json
from publish.api import dumps
from tests.factories import delete_record, make_record, make_repository
from tests.publish.helpers import RICH, ids_of, make_collection, make_records

pytestmark = pytest.mark.django_db
JSON_LINES, CSV = "/api/v1/dumps/records.jsonl.gz", "/api/v1/dumps/records.csv.gz"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(dumps, "BATCH", 2)


def dumped(client, **query):
    return [json.loads(line) for line in gzip.decompress(client.get(JSON_LINES, query).getvalue()).splitlines()]


def test_a_dump_holds_every_live_record(client, repository):
    deleted, *live = make_records(repository, 6)
    delete_record(deleted)
    assert dumped(client) == list(map(record_json, live))


def test_a_dump_is_narrowed_to_a_repository_or_a_collection(client, repository):
    ours, theirs = make_records(repository, 3), make_records(make_repository("other"), 3)
    make_collection("rivers", [ours[0], theirs[2]])
    assert [record["id"] for record in dumped(client, repository="other")] == ids_of(theirs)
    assert [record["id"] for record in dumped(client, collection="rivers")] == ids_of([ours[0], theirs[2]])


def test_a_csv_dump_has_flat_cells_and_no_formulas(client, repository):
    make_record(repository, **RICH | {"title": "=1+1"})
    (row,) = csv.DictReader(io.StringIO(gzip.decompress(client.get(CSV).getvalue()).decode("utf-8-sig")))
    assert (row["title"], row["creators"], row["base_url"]) == ("'=1+1", "Doe, Jane | 王小明", repository.base_url)
    assert row["abstract"] == "First paragraph.\n\nSecond paragraph."


@pytest.mark.django_db(transaction=True)  # closing a response may close the connection
def test_one_dump_too_many_is_refused_until_another_ends(client, settings):
    settings.DUMPS_AT_ONCE = 2
    abandoned, finished = client.get(CSV), client.get(JSON_LINES)
    refusal = client.get(CSV)
    assert (refusal.status_code, refusal["Retry-After"]) == (429, "30")
    assert client.get("/api/v1/records").status_code == 200
    abandoned.close()
    finished.getvalue()
    again = [client.get(CSV), client.get(CSV)]
    assert [response.status_code for response in again] == [200, 200]
    for response in again:
        response.close()
