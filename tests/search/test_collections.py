import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from lxml import html

from harvest.models import Change, LogHead
from search import memberships
from search.indexer import catch_up
from search.models import Collection, Membership
from tests.factories import delete_record
from tests.search.helpers import add, add_many, titles

pytestmark = pytest.mark.django_db


@pytest.fixture
def reefs():
    return Collection.objects.create(slug="reefs", name="Reefs", query="reef OR atoll")


def members(collection):
    catch_up()
    return {each.record.description.title for each in collection.memberships.filter(is_current=True)}


def renewals(record):
    return record.changes.filter(cause=Change.Cause.COLLECTION).count()


def test_records_join_and_leave_as_they_change_and_each_move_renews_the_datestamp(reefs):
    record, other = add("Reef fish", key="one"), add("Desert")
    assert (members(reefs), renewals(record)) == ({"Reef fish"}, 1)
    add("River fish", key="one")
    assert (members(reefs), renewals(record), renewals(other)) == (set(), 2, 0)


def test_renewing_a_datestamp_does_not_feed_itself(reefs):
    add("Reef fish")
    catch_up()
    catch_up()
    assert LogHead.current() == 2


def test_an_edited_query_is_applied_to_the_records_already_held(reefs, monkeypatch):
    monkeypatch.setattr(memberships, "BATCH", 2)
    add_many([{"title": title} for title in ("Reef", "Atoll", "Dune 1", "Dune 2", "Dune 3")])
    catch_up()
    Collection.objects.update(query="dune OR atoll")
    assert members(reefs) == {"Atoll", "Dune 1", "Dune 2", "Dune 3"}


def test_a_deleted_record_keeps_its_membership_for_its_tombstone(reefs):
    record = add("Reef fish")
    catch_up()
    delete_record(record)
    catch_up()
    assert record.memberships.get().is_current


def test_deleting_a_collection_renews_its_members(reefs):
    record = add("Reef fish")
    catch_up()
    reefs.delete()
    catch_up()
    assert (renewals(record), Membership.objects.count()) == (2, 0)


def test_a_search_within_a_collection_sees_only_its_records(reefs):
    add_many([{"title": title} for title in ("Reef fish", "Atoll birds", "River fish")])
    catch_up()
    assert titles("fish", collection="reefs") == ["Reef fish"]


def test_an_admin_saves_a_search_as_a_collection_with_a_page(admin_client):
    add_many([{"title": "Reef", "languages": [code], "year": 2020} for code in ("eng", "deu", "fra")])
    catch_up()
    results = admin_client.get("/search?q=%22reef+OR+(atoll+NOT&language=eng&language=deu&year=2010..2020")
    [link] = html.fromstring(results.content).xpath("//a[.='Save as a collection']/@href")
    query = admin_client.get(link).context["adminform"].form.initial["query"]
    admin_client.post(link, {"name": "Reefs", "slug": "reefs", "query": query})
    catch_up()
    assert admin_client.get("/collections/reefs").context["results"].total == 2
    assert admin_client.get(reverse("admin:search_collection_changelist")).context["cl"].result_list[0].size == 2


def test_a_collection_that_cannot_be_searched_does_not_stop_the_indexer(reefs):
    Collection.objects.create(slug="deep", name="Deep", query="(" * 11)
    add("Reef fish")
    assert members(reefs) == {"Reef fish"}


def test_a_query_past_a_limit_cannot_be_saved():
    with pytest.raises(ValidationError, match="10 levels"):
        Collection(slug="deep", name="Deep", query="(" * 11).full_clean()
