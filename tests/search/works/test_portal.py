import gzip
import json

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import etree, html

from access_log.middleware import SERVED
from harvest.quality.takedowns import take_down
from search.indexer import catch_up
from search.models import Collection
from search.works.models import Decision
from sp_portal.samples.provider import SampleRepository, dublin_core
from sp_portal.samples.server import SampleServer
from tests.factories import delete_record
from tests.search.helpers import add, find

pytestmark = pytest.mark.django_db

PAPER = {"title": "Bleaching of coral reefs", "creators": ["Okafor, Ben"], "year": 2020}


@pytest.fixture
def closed():
    record = add(slug="north", key="n", access="closed", subjects=["Secrets"], abstract="Zooxanthellae.", **PAPER)
    catch_up()
    return record


@pytest.fixture
def opened(closed):
    record = add(slug="south", key="s", access="open", url="https://south.example/1", **PAPER)
    catch_up()
    return record


def test_totals_and_facets_count_works(opened):
    found = find()
    assert (found.total, found.facets["year"], found.facets["creator"]) == (1, [(2020, 1)], [("Okafor, Ben", 1)])
    assert found.facets["repository"] == [("north", 1), ("south", 1)]


def test_the_words_of_any_copy_find_the_open_one(opened):
    assert find("zooxanthellae").records == [opened]


@pytest.mark.parametrize(
    "search", [{"repository": "north"}, {"access": "closed"}, {"q": "reefs repository:north"}, {"subject": "Secrets"}]
)
def test_the_result_is_the_copy_that_matches_the_filters(closed, opened, search):
    assert find(**search).records == [closed]


def test_a_copy_that_is_taken_down_leaves_the_work_before_the_indexer_knows(client, closed, opened):
    take_down(closed, "A court order")
    for _ in ("at once", "once indexed"):
        assert (find("zooxanthellae").total, find().facets["subject"]) == (0, [])
        assert "North" not in client.get(f"/records/{opened.public_id}").text
        catch_up()
    assert find("reefs").records == [opened]


def test_a_later_copy_that_is_taken_down_leaves_at_once_too(closed, opened):
    take_down(opened, "A court order")
    assert find(access="open").total == 0


def test_the_record_page_lists_every_copy_and_points_to_the_open_one(client, closed, opened):
    page = html.fromstring(client.get(f"/records/{closed.public_id}").text)
    assert [each.text_content().split()[0] for each in page.xpath("//ul[@class='copies']/li")] == ["South", "North"]
    assert page.xpath("//p[@class='open-copy']/a/@href") == [f"/records/{opened.public_id}"]
    assert not page.xpath("//ol[contains(@class, 'hits')]")  # a work is not similar to itself


def test_each_repository_with_a_copy_on_the_page_gets_its_demand(client, closed, opened):
    for url in ("/search?q=reefs", "/api/v1/search?q=reefs", f"/records/{closed.public_id}"):
        assert client.get(url).wsgi_request.META[SERVED] == {closed.repository_id, opened.repository_id}


def test_copies_have_one_work_in_every_json(client, closed, opened):
    dump = gzip.decompress(b"".join(client.get("/api/v1/dumps/records.jsonl.gz").streaming_content))
    records = [
        *map(json.loads, dump.splitlines()),
        *client.get("/api/v1/records").json()["results"],
        *client.get("/api/v1/search").json()["results"],
        *(change["record"] for change in client.get("/api/v1/changes").json()["results"]),
        client.get(f"/api/v1/records/{opened.public_id}").json(),
    ]
    assert [record["work"] for record in records] == [closed.public_id] * 8


def test_a_second_copy_is_no_news(client, closed, opened):
    feed = etree.fromstring(client.get("/search/feed.atom").content)
    assert [each.text.rpartition("/")[2] for each in feed.iterfind("{*}entry/{*}id")] == [closed.public_id]
    assert client.get(f"/api/v1/search?cursor={closed.pk}").json()["results"] == []


def test_more_works_with_copies_make_no_more_queries(client, opened):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for url in ("/search", "/api/v1/search", "/api/v1/records", "/search/export.csv"):
                client.get(url)
        return len(made)

    few = queries()
    for year in range(2000, 2005):
        add(slug="north", **PAPER | {"year": year}), add(slug="south", **PAPER | {"year": year})
    catch_up()
    assert queries() <= few


def members(collection):
    catch_up()
    return {each.record for each in collection.memberships.filter(is_current=True, record__status="live")}


def test_a_copy_is_in_a_collection_for_as_long_as_its_work_matches(closed, opened):
    algae = Collection.objects.create(slug="algae", query="zooxanthellae")
    assert members(algae) == {closed, opened}
    delete_record(closed)
    assert members(algae) == set()


def test_a_closed_copy_is_not_in_a_collection_of_what_is_open(closed, opened):
    assert members(Collection.objects.create(slug="open", query="reefs access:open")) == {opened}


def decide(client, record, action, other):
    response = client.post(f"/works/{record.public_id}/", {"action": action, "other": other})
    catch_up()
    return response


def test_a_split_outlives_edits_and_removal_until_it_is_left_to_the_rules(admin_client, closed, opened):
    decide(admin_client, closed, "split", opened.public_id)
    delete_record(opened)
    add(slug="south", key="s", abstract="Edited.", **PAPER)
    catch_up()
    assert find().total == 2
    decide(admin_client, closed, "forget", opened.public_id)
    assert find().total == 1


def test_a_join_takes_in_the_whole_work_outlives_edits_and_is_logged(admin_client, closed, opened):
    translation = add("Korallenbleiche", "west", "w")
    decide(admin_client, closed, "join", f" https://portal.example/records/{translation.public_id}?x#copies ")
    add("Die Korallenbleiche", "west", "w")
    catch_up()
    assert [set(record.copies) for record in find().records] == [{closed, opened, translation}]
    assert LogEntry.objects.get().change_message == f"{translation.public_id} was joined to {closed.public_id}."
    assert "Die Korallenbleiche" in admin_client.get("/admin/works/decision/").text


def test_a_join_that_names_no_other_record_says_so(admin_client, closed):
    assert "No public record has" in decide(admin_client, closed, "join", "nothing\0").text
    assert "this very record" in decide(admin_client, closed, "join", closed.public_id).text
    assert not Decision.objects.exists()


def test_looking_and_deciding_each_need_their_permission(client, closed, opened):
    client.force_login(user := User.objects.create_user("clerk", is_staff=True))
    assert client.get(f"/works/{closed.public_id}/").status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_decision"))
    assert client.get(f"/works/{closed.public_id}/").status_code == 200
    assert (decide(client, closed, "split", opened.public_id).status_code, find().total) == (403, 1)


@pytest.mark.slow
def test_harvest_returns_with_the_grouping_done(portal):
    for slug in ("north", "south"):
        with SampleServer(SampleRepository()) as source:
            source.repository.put("oai:x:1", dublin_core(title=PAPER["title"], creator="Okafor, Ben", date="2020"))
            portal.run("add_repository", source.url, "--slug", slug)
            portal.run("harvest", slug)
    first, second = map(json.loads, portal.run("export_records").stdout.splitlines())
    assert first["work"] == second["work"]
