import html
import json
import re

import pytest
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from community.models import MOST_INTERESTS, Interest, Reader, SavedRecord
from community.personal import data_of
from community.views import saved
from harvest.models import Change
from harvest.records import Edit, write_records
from search.indexer import catch_up
from search.models import Collection
from tests.community.helpers import WORK, arrives, feed_titles, follow, make_reader, new_titles
from tests.search.helpers import add, add_many


def save(client, record):
    return client.post(f"/for-you/saved/{record.public_id}/add", follow=True)


def test_a_search_is_saved_from_its_results_with_its_filters(client, reader):
    arrives("Old coral", access="open")
    results = client.get("/search?q=coral&access=open&sort=title&size=5").text
    link = html.unescape(re.search(r'href="([^"]+)"[^>]*>Save this search', results)[1])
    assert 'value="coral · Open access"' in client.get(link).text
    assert not Interest.objects.exists()
    client.post(link, {"name": "Reefs"})
    arrives("Open coral", access="open")
    arrives("Closed coral", access="closed")
    assert new_titles(client) == ["Open coral"]


def test_the_same_search_is_saved_once(client, reader):
    for parameters in "q=coral&year=2020&year=2021", "year=2021&year=2020&q=coral&page=2":
        client.post(f"/for-you/interests/save?{parameters}", {"name": "Reefs"})
    assert reader.interests.count() == 1


def test_a_search_past_a_limit_is_not_saved(client, reader):
    answer = client.post(f"/for-you/interests/save?q={'x' * 1001}", {"name": "Long"})
    assert (answer.status_code, reader.interests.count()) == (400, 0)
    assert "too long" in answer.text


def test_interests_can_be_described_in_words_and_changed(client, reader):
    client.post("/for-you/interests/", {"words": "I am interested in coral reefs and kelp, but not fisheries"})
    for title in "A coral reef", "Kelp forests", "Kelp fisheries", "Coral jewellery":
        arrives(title)
    assert new_titles(client) == ["Kelp forests", "A coral reef"]
    client.post(f"/for-you/interests/{Interest.objects.get().pk}/edit", {"words": "jewellery", "name": "Mine"})
    assert (new_titles(client), Interest.objects.get().name) == (["Coral jewellery"], "Mine")


def test_an_account_has_a_limited_number_of_interests(client, reader):
    Interest.objects.bulk_create(Interest(reader=reader, parameters=f"q={n}") for n in range(MOST_INTERESTS))
    assert "You have 50 interests" in client.post("/for-you/interests/", {"words": "kelp"}).text
    client.post(f"/for-you/interests/{reader.interests.first().pk}/remove")
    assert client.post("/for-you/interests/", {"words": "kelp"}).status_code == 302


def test_marking_as_seen_spares_what_came_while_the_page_was_open(client, reader):
    follow(reader, "coral")
    arrives("Coral one")
    until = re.search(r'name="until" value="(\d+)"', client.get("/for-you/").text)[1]
    arrives("Coral two")
    client.post("/for-you/seen", {"until": until})
    assert new_titles(client) == ["Coral two"]


def test_a_search_whose_collection_is_gone_says_so_and_matches_nothing(client, reader):
    collection = Collection.objects.create(slug="reefs", name="Reefs", query="coral")
    client.post("/for-you/interests/save?collection=reefs", {"name": "Reefs"})
    collection.delete()
    arrives("Coral")
    assert new_titles(client) == []
    assert "no longer works" in client.get(Interest.objects.get().get_absolute_url()).text


@pytest.mark.parametrize(("method", "path"), [("get", ""), ("post", "/edit"), ("post", "/remove")])
def test_another_readers_interest_is_not_found(client, reader, method, path):
    theirs = follow(make_reader("bob"), "coral")
    assert getattr(client, method)(theirs.get_absolute_url() + path, {"name": "Mine"}).status_code == 404


def test_the_private_feed_lists_what_is_new_without_signing_in(client, reader):
    arrives("Old coral")
    follow(reader, "coral")
    follow(reader, "reef")
    for title in "Coral reef", "Kelp", "Reef <fish>":
        arrives(title)
    path = client.post("/for-you/alerts/feed", follow=True).context["feed"]
    assert feed_titles(path) == ["Reef <fish>", "Coral reef"]


@pytest.mark.parametrize("choice", [{}, {"stop": ""}])
def test_a_feeds_address_can_be_revoked(client, reader, choice):
    old = client.post("/for-you/alerts/feed", follow=True).context["feed"]
    new = client.post("/for-you/alerts/feed", choice, follow=True).context["feed"]
    assert Client().get(old).status_code == 404
    assert new is None if choice else Client().get(new).status_code == 200


def test_a_closed_accounts_feed_is_gone(reader):
    reader.renew_feed()
    reader.user.is_active = False
    reader.user.save()
    assert Client().get(f"/feeds/{reader.feed_secret}.atom").status_code == 404


def test_mail_cannot_be_turned_on_for_an_unverified_address(client, reader, silent_mailbox):
    reader.user.emailaddress_set.update(verified=False)
    assert "verified" in client.post("/for-you/alerts", {"frequency": "daily", "language": "en"}).text
    assert Reader.objects.get().frequency == "never"


def test_a_record_is_saved_on_its_page_exported_and_removed(client, reader):
    record = arrives("Coral reefs")
    save(client, record)
    assert "among your saved records" in save(client, record).text
    assert client.get("/for-you/saved.ris").text.count("Coral reefs") == 1
    client.post(f"/for-you/saved/{record.public_id}/remove", {"page": "1"})
    assert "Coral reefs" not in client.get("/for-you/saved/").text


def test_a_saved_record_stays_itself_when_a_better_copy_arrives(client, reader):
    record = arrives(**WORK)
    save(client, record)
    arrives(**WORK, slug="mirror", access="open", abstract="More about it.")
    assert [each["id"] for each in json.loads(client.get("/for-you/saved.json").text)] == [record.public_id]


def test_a_saved_record_shows_nowhere_while_it_is_taken_down(client, reader):
    record = arrives("Secret coral reefs")
    arrives("Public coral reefs")
    save(client, record)
    names = record.public_id, record.oai_identifier
    write_records(record.repository, [Edit(*names, "down")], Change.Cause.TAKE_DOWN)
    for path in "/for-you/", "/for-you/saved/", "/for-you/saved.csv":
        assert not re.search(f"Secret|{record.public_id}", client.get(path).text)
    write_records(record.repository, [Edit(*names, "live", record.encoded)], Change.Cause.PUT_BACK)
    assert "Secret" in client.get("/for-you/saved/").text


def test_an_account_has_a_limited_number_of_saved_records(client, reader, monkeypatch):
    monkeypatch.setattr(saved, "MOST_SAVED", 1)
    save(client, arrives("One"))
    assert "the most there can be" in save(client, arrives("Two")).text
    assert reader.saved.count() == 1


def test_recommendations_say_why_and_leave_out_what_is_saved(client, reader):
    first = add("Coral bleaching in lagoons", creators=["Reef, Rita"], subjects=["Ecology"])
    second = add("Coral bleaching again")
    add("Coral growth", creators=["Reef, Rita"])
    add("Kelp", subjects=["ecology"])
    add("Bleaching of <coral>")
    add("Bleaching of paper")
    catch_up()
    save(client, second)
    save(client, first)
    page = client.get("/for-you/")
    assert {hits[0].about.title for _, hits, _ in page.context["recommended"]} == {
        "Coral growth",
        "Kelp",
        "Bleaching of <coral>",
    }
    for why in "Because you saved", "Also by: Reef, Rita", "Also about: Ecology", "In both titles: coral, bleaching":
        assert why in page.text


@pytest.mark.parametrize("path", ["/for-you/", "/for-you/saved/", "/for-you/saved.csv"])
def test_more_records_need_no_more_queries(client, reader, path):
    follow(reader, "coral")
    counts = []
    for slug in "one", "two":
        ids = add_many([{"title": f"Coral reefs {slug} {number}"} for number in range(8)], slug)
        SavedRecord.objects.bulk_create(SavedRecord(reader=reader, record_id=pk) for pk in ids[:6])
        catch_up()
        client.get(path)
        with CaptureQueriesContext(connection) as queries:
            client.get(path)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_reader_who_is_not_signed_in_pays_no_query_and_gets_no_cookie(client, db):
    record = arrives("Coral")
    with CaptureQueriesContext(connection) as queries:
        pages = [client.get("/search?q=coral"), client.get(f"/records/{record.public_id}")]
    assert "Sign in to save it" in pages[1].text
    assert not [query for query in queries if "community_" in query["sql"]]
    assert not client.cookies


def test_personal_data_can_be_exported_without_secrets_and_goes_with_the_account(client, reader):
    follow(reader, "coral")
    reader.renew_feed()
    save(client, record := arrives("Kelp"))
    exported = json.dumps(data_of(reader.user), cls=DjangoJSONEncoder)
    assert all(part in exported for part in ("q=coral", record.public_id))
    assert not any(secret in exported for secret in (reader.feed_secret, reader.mail_secret))
    reader.user.delete()
    assert not any(model.objects.exists() for model in (Reader, Interest, SavedRecord))
