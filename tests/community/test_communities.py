import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User

from community import demo
from community.models import Community
from search.models import Collection
from tests.community.helpers import arrives, feed_titles, make_community, new_titles


@pytest.fixture
def seas(db):
    community = make_community("coral", "kelp")
    for title in "Coral growth", "Desert growth", "Kelp growth", "Kelp decline":
        arrives(title)
    return community


def titles(page):
    return [hit.about.title for hit in page.context["hits"]]


def test_a_communitys_page_and_feed_list_the_recent_works_of_all_its_collections(client, seas):
    assert seas.get_absolute_url() in client.get("/communities/").text
    recent = ["Kelp decline", "Kelp growth", "Coral growth"]
    assert titles(client.get("/communities/seas")) == feed_titles("/communities/seas/feed.atom") == recent
    assert not client.cookies


def test_its_search_and_that_searchs_export_stay_within_it(client, seas):
    page = client.get("/communities/seas/search?q=growth&sort=title")
    assert titles(page) == ["Coral growth", "Kelp growth"]
    exported = client.get(f"/search/export.ris?{page.context['exported']}").text
    assert ("Coral" in exported, "Kelp" in exported, "Desert" in exported) == (True, True, False)


def test_a_community_without_collections_holds_nothing(client, seas):
    seas.collections.clear()
    assert titles(client.get("/communities/seas/search", follow=True)) == []
    assert feed_titles("/communities/seas/feed.atom") == []


def test_members_hear_of_new_works_until_they_leave(client, seas, reader):
    client.post("/communities/seas/join")
    assert "1 member<" in client.post("/communities/seas/join", follow=True).text
    arrives("Coral spawning")
    assert new_titles(client) == ["Coral spawning"]
    client.post("/communities/seas/leave")
    assert new_titles(client) == []


def test_a_curator_gathers_collections_and_the_change_is_logged(client, seas, reader):
    seas.curators.add(reader.user)
    desert = Collection.objects.create(slug="desert", name="Desert", query="desert")
    fields = {"name": "Sands", "description": "<b>Dry</b>", "collections": [desert.pk], "slug": "x", "curators": []}
    page = client.post("/communities/seas/edit", fields, follow=True)
    assert titles(page) == ["Desert growth"]
    assert "&lt;b&gt;Dry" in page.text
    assert (Community.objects.get().slug, seas.curators.get()) == ("seas", reader.user)
    assert LogEntry.objects.get().change_message == "Changed name, description, collections."


def test_the_curator_of_another_community_may_not_edit(client, seas, reader):
    make_community(slug="other").curators.add(reader.user)
    assert "/edit" not in client.get("/communities/seas").text
    assert client.post("/communities/seas/edit", {"name": "Mine"}).status_code == 403


def test_an_admin_makes_a_community_and_names_its_curator(admin_client, db):
    curator = User.objects.create_user("cyd")
    admin_client.post("/admin/community/community/add/", {"name": "Seas", "slug": "seas", "curators": [curator.pk]})
    assert curator.curated_communities.get().name == "Seas"
    assert "Seas" in admin_client.get("/admin/community/community/").text


def test_the_demo_has_a_curated_community_and_a_reader_with_news(client, db):
    curator, reader = (User.objects.create_user(name) for name in ("curator", "reader"))
    arrives("Coral bleaching", access="open")
    demo.seed()
    client.force_login(reader)
    assert titles(client.get(curator.curated_communities.get().get_absolute_url())) == ["Coral bleaching"]
    assert "Coral bleaching" in new_titles(client)
