from urllib.parse import urlencode

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from access_log.middleware import SERVED
from harvest.export import record_json
from publish.api import shapes, views
from publish.api.endpoints import ENDPOINTS
from search.indexer import catch_up
from tests.factories import delete_record, make_record, make_repository
from tests.publish.helpers import RICH, ids_of, make_collection, make_records, set_status

pytestmark = pytest.mark.django_db


def read_all(client, url):
    while url:
        page = client.get(url).json()
        yield from (result["id"] for result in page["results"])
        url = page["next"]


def error_of(response):
    error = msgspec.json.decode(response.content, type=shapes.Error).error
    assert error.status == response.status_code
    return error


def test_search_gives_the_total_the_records_and_the_facets(client, repository):
    record = make_record(repository, title="Rivers", language="en", date="2020", rights="openAccess", type="book")
    make_record(repository, title="Mountains")
    catch_up()
    page = client.get("/api/v1/search?q=rivers").json()
    assert (page["total"], page["results"]) == (1, [record_json(record) | {"partial": False}])
    values = {"repository": "sample", "language": "eng", "type": "book", "year": 2020, "access": "open"}
    assert page["facets"] == {name: [{"value": value, "count": 1}] for name, value in values.items()}


def test_search_is_narrowed_by_a_facet(client, repository):
    wanted = make_record(make_repository("other"), title="Rivers")
    make_record(repository, title="Rivers too")
    catch_up()
    assert list(read_all(client, "/api/v1/search?q=&repository=other")) == [wanted.public_id]


def test_partial_matches_follow_and_are_marked(client, repository):
    make_record(repository, title="Cold rivers")
    make_record(repository, title="Warm rivers")
    catch_up()
    page = client.get("/api/v1/search?q=warm+rivers").json()
    assert [(hit["title"], hit["partial"]) for hit in page["results"]] == [
        ("Warm rivers", False),
        ("Cold rivers", True),
    ]


@pytest.mark.parametrize(
    ("url", "counts"), [("search?q=record", True), ("records/{}", True), ("records", False), ("changes", False)]
)
def test_searching_and_reading_count_as_demand_but_copying_does_not(client, repository, url, counts):
    (record,) = make_records(repository, 1)
    catch_up()
    request = client.get(f"/api/v1/{url.format(record.public_id)}").wsgi_request
    assert request.META.get(SERVED) == ({repository.pk} if counts else None)


def test_ranked_results_are_read_page_by_page(client, repository):
    records = make_records(repository, 5)
    catch_up()
    assert sorted(read_all(client, "/api/v1/search?q=record&size=2")) == sorted(ids_of(records))


@pytest.mark.parametrize("url", ["search?q=record&size=2&cursor=0", "records?size=2"])
def test_a_cursor_gives_each_record_once_while_records_change(client, repository, url):
    records = make_records(repository, 7)
    catch_up()
    results = read_all(client, f"/api/v1/{url}")
    read = [next(results), next(results)]
    delete_record(records[0])
    for edited in (records[1], records[4]):
        make_record(repository, edited.oai_identifier, title="Record, edited")
    catch_up()
    assert [*read, *results] == ids_of(records)


def test_records_are_narrowed_to_a_repository_or_a_collection(client, repository):
    ours, theirs = make_records(repository, 3), make_records(make_repository("other"), 2)
    make_collection("rivers", [ours[0], ours[2], theirs[1]], former=[ours[1]])
    assert list(read_all(client, "/api/v1/records?size=1&repository=other")) == ids_of(theirs)
    assert list(read_all(client, "/api/v1/records?size=1&collection=rivers")) == ids_of([ours[0], ours[2], theirs[1]])


@pytest.mark.parametrize("status", ["deleted", "dropped", "down", "erased"])
def test_a_withdrawn_record_leaves_every_endpoint_at_once(client, repository, status):
    record = make_record(repository, "oai:source:Secret", title="Secret")
    catch_up()
    set_status(record, status)
    assert error_of(client.get(f"/api/v1/records/{record.public_id}")).code == "gone"
    for url in ("search", "records", "changes"):
        assert "Secret" not in client.get(f"/api/v1/{url}").text


def test_the_feed_of_changes_goes_on_from_its_last_cursor(client, repository):
    kept, edited, deleted = make_records(repository, 3)
    first = client.get("/api/v1/changes?size=2").json()
    second = client.get(first["next"]).json()
    assert [change["id"] for change in first["results"] + second["results"]] == ids_of([kept, edited, deleted])
    assert (first["has_more"], second["has_more"]) == (True, False)
    assert client.get(second["next"]).json() == second | {"results": []}
    delete_record(deleted)
    make_record(repository, edited.oai_identifier, title="Edited")
    gone, new = client.get(second["next"]).json()["results"]
    assert (gone["id"], gone["deleted"], gone["record"]) == (deleted.public_id, True, None)
    assert (new["id"], new["deleted"], new["record"]["title"]) == (edited.public_id, False, "Edited")


def test_the_feed_starts_at_a_given_time(client, repository):
    records = make_records(repository, 3)
    page = client.get("/api/v1/changes", {"since": records[1].changed_at.isoformat()}).json()
    assert [change["id"] for change in page["results"]] == ids_of(records[1:])


def test_a_repository_shows_its_size_but_not_its_contact(client):
    make_records(make_repository(admin_email="keeper@example.org"), 2)
    response = client.get("/api/v1/repositories/sample")
    assert (response.json()["records"], response.json()["oai_set"]) == (2, "repository:sample")
    assert "keeper" not in response.text


def test_every_reply_has_exactly_its_documented_shape(client, repository):
    record = make_record(repository, **RICH)
    make_collection("sample", [record])
    catch_up()
    for endpoint in ENDPOINTS:
        if endpoint.body:
            route = endpoint.route.replace("<slug:id>", record.public_id).replace("<slug:slug>", "sample")
            body = client.get(f"/api/v1/{route}").json()
            assert body.get("results", True)
            assert msgspec.to_builtins(msgspec.convert(body, endpoint.body)) == body


@pytest.mark.parametrize(
    ("url", "status", "parameter"),
    [
        ("records?size=0", 400, "size"),
        ("records?cursor=x", 400, "cursor"),
        ("records?repository=none", 400, "repository"),
        ("dumps/records.csv.gz?collection=none", 400, "collection"),
        ("changes?since=01/02/2020", 400, "since"),
        ("changes?cursor=99", 400, "cursor"),
        ("search?size=1000", 400, "size"),
        ("search?q=rivers&q=lakes", 400, "q"),
        ("search?cursor=0&sort=title", 400, "sort"),
        ("records?" + "a&" * 2000, 400, None),
        ("records/none", 404, None),
        ("repositories/%00", 404, None),
        ("nothing", 404, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_errors_have_one_shape_and_name_their_parameter(client, url, status, parameter):
    error = error_of(client.get(f"/api/v1/{url}"))
    assert (error.status, list(error.parameters)) == (status, [parameter] if parameter else [])


@pytest.mark.parametrize("route", ["records", "dumps/records.jsonl.gz"])
def test_two_repositories_are_refused_and_not_taken_for_the_last(client, repository, route):
    make_repository("other")
    error = error_of(client.get(f"/api/v1/{route}?repository=sample&repository=other"))
    assert error.parameters == {"repository": ["Give it only once."]}


def test_a_search_filter_may_be_repeated(client, repository):
    records = [make_record(make_repository(slug), title="Rivers") for slug in ("one", "two", "three")]
    catch_up()
    assert list(read_all(client, "/api/v1/search?repository=one&repository=two&cursor=0")) == ids_of(records[:2])


def test_a_page_past_the_deepest_points_to_the_cursor(client):
    assert "cursor=0" in error_of(client.get("/api/v1/search?size=100&page=101")).parameters["page"][0]


def test_the_api_is_read_only(client):
    response = client.post("/api/v1/records")
    assert (error_of(response).status, response["Allow"]) == (405, "GET, HEAD")


def test_a_fault_of_ours_has_the_same_shape_and_gives_nothing_away(client, repository, monkeypatch):
    make_records(repository, 1)
    monkeypatch.setattr(views, "record_json", lambda record: {}["Secret"])
    response = client.get("/api/v1/records")
    assert error_of(response).code == "server_error"
    assert "Secret" not in response.text


@settings(max_examples=60)
@given(
    route=st.sampled_from(["records", "changes", "repositories"]),
    query=st.dictionaries(
        st.sampled_from(["size", "cursor", "since", "repository", "collection"]), st.text() | st.integers(), max_size=2
    ),
)
def test_no_parameter_causes_a_server_error(client, route, query):
    assert client.get(f"/api/v1/{route}?{urlencode(query)}").status_code in (200, 400)


def test_openapi_describes_the_stable_search_parameters(client):
    parameters = client.get("/api/v1/openapi.json").json()["paths"]["/api/v1/search"]["get"]["parameters"]
    types = {parameter["name"]: parameter["schema"]["type"] for parameter in parameters}
    facets = dict.fromkeys(["repository", "language", "type", "year", "access"], "array")
    assert types.items() >= ({"q": "string", "size": "integer", "cursor": "integer"} | facets).items()
