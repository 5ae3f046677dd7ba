import pytest
from django.urls import reverse

from harvest.models import LogHead
from harvest.quality.takedowns import take_down
from search import feed
from search.fulltext.models import Document, Switch, Text
from search.indexer import catch_up
from tests.factories import delete_record
from tests.search.engines import lose_index
from tests.search.helpers import add, titles

MARK = "From the full text"


@pytest.fixture
def record(site):
    record = site.add(site.pdf("Filler. " * 400 + "The <b>axolotls</b> regrow limbs."), abstract="On amphibians.")
    site.index()
    assert titles("axolotl") == ["Salamanders"]
    return record


def results(client, q):
    return client.get("/search", {"q": q}).text


@pytest.mark.parametrize("q", ["axolotl", "amphibians axolotl", "axolo*", '"axolotls b regrow"', "fulltext:axolotls"])
def test_a_hit_in_the_text_shows_its_passage_as_text(record, client, q):
    page = results(client, q)
    assert MARK in page
    assert "The &lt;b&gt;<mark>axolotls" in page


def test_a_hit_that_the_record_explains_shows_the_abstract(record, client):
    assert MARK not in results(client, "amphibians")


def test_text_in_any_script_is_found_and_shown(site, client):
    site.add(site.server.publish("/a.txt", "我们研究了黄土高原的水土保持。Über Ἀθῆναι.", "text/plain; charset=utf-8"))
    site.index()
    assert "<mark>黄土高原</mark>" in results(client, "黃土高原")
    assert "<mark>Über Ἀθῆναι</mark>" in results(client, "uber αθηναι")


def test_text_ranks_below_title_and_abstract(site):
    site.add(site.pdf("Axolotl. " * 300), title="In the text")
    add("In the abstract", abstract="Long. " * 300 + "axolotl")
    add("The axolotl in the title", abstract="Short.")
    site.index()
    assert titles("axolotl") == ["The axolotl in the title", "In the abstract", "In the text"]


@pytest.mark.parametrize("fate", ["deleted", "taken down", "closed", "relinked"])
def test_text_goes_with_its_record(site, record, client, fate):
    links, key = record.description.documents, record.oai_identifier
    {
        "deleted": lambda: delete_record(record),
        "taken down": lambda: take_down(record, "Asked for."),
        "closed": lambda: site.add(*links, key=key, access="restricted"),
        "relinked": lambda: site.add(site.answer("/other.pdf", 404), key=key),
    }[fate]()
    assert "regrow" not in results(client, "axolotl")
    assert titles("axolotl") == []
    catch_up()
    assert titles("axolotl") == []
    site.fetch()
    assert not Text.objects.exists()


def test_a_copy_that_stays_does_not_keep_the_text_of_one_that_goes(site):
    same = {"title": "Limbs that grow again", "creators": ["Ng, Ada"], "year": 2020, "doi": "10.5555/1"}
    add(slug="publisher", **same)
    copy = site.add(site.pdf(), **same)
    site.index()
    assert titles("axolotl") == [same["title"]]
    delete_record(copy)
    catch_up()
    assert (titles("axolotl"), titles("limbs")) == ([], [same["title"]])


def test_a_copy_that_is_taken_down_takes_its_words_text_and_links_along_at_once(site, client):
    same = {"title": "Limbs that grow again", "creators": ["Ng, Ada"], "year": 2020}
    stays, data = add(slug="publisher", **same), add("Counts", doi="10.5555/data", type="dataset")
    copy = site.add(site.pdf(), subjects=["Secrets"], relations=["doi:10.5555/data"], **same)
    site.index()

    def traces():
        return [
            *(bool(titles(q)) for q in ("axolotl", "secrets", "related:10.5555/data")),
            "paper.pdf" in client.get(f"/records/{stays.public_id}").text,
            "Limbs" in client.get(f"/records/{data.public_id}").text,
            "Counts" in client.get(f"/api/v1/records/{stays.public_id}").text,
        ]

    assert all(traces())
    take_down(copy, "Asked for.")
    assert not any(traces())
    catch_up()
    assert not any(traces())


def test_a_batch_for_the_index_ends_when_its_texts_reach_the_limit(site, monkeypatch):
    for number in range(5):
        site.add(site.server.publish(f"/{number}.txt", "axolotl " * 1000, "text/plain"), title=f"Thesis {number}")
    site.fetch()
    monkeypatch.setattr(feed, "TEXT_BYTES", 12_000)
    batch = feed.next_batch(0, 0, LogHead.current())
    assert (len(batch.documents), batch.has_more) == (2, True)
    catch_up()
    assert len(titles("axolotl")) == 5


def test_text_outlasts_a_bad_day_but_not_the_removal_of_its_file(site, record):
    site.answer("/paper.pdf", 500)
    site.fetch_again()
    assert titles("axolotl") == ["Salamanders"]
    site.answer("/paper.pdf", 410)
    site.fetch_again()
    assert titles("axolotl") == []


def test_a_rebuilt_index_has_the_text(record):
    lose_index()
    catch_up()
    assert titles("axolotl") == ["Salamanders"]


def test_switching_off_in_the_admin_removes_the_text_and_switching_on_brings_it_back(site, record, admin_client):
    url = reverse("admin:fulltext_switch_change", args=[site.switch.pk])
    admin_client.post(url, {})
    assert "regrow" not in results(admin_client, "axolotl")
    assert [titles(q) for q in ("axolotl", "fulltext:axolotl", "amphibians")] == [[], [], ["Salamanders"]]
    site.index()
    assert (titles("axolotl"), Document.objects.count()) == ([], 0)
    admin_client.post(url, {"is_on": "on"})
    site.index()
    assert titles("axolotl") == ["Salamanders"]


def test_staff_switch_it_on_see_why_a_file_failed_and_have_it_fetched_again(site, admin_client):
    Switch.objects.all().delete()
    record = site.add(site.answer("/paper.pdf", 403))
    admin_client.post(reverse("admin:fulltext_switch_add"), {"repository": site.repository.pk, "is_on": "on"})
    site.fetch()
    failed = f"{reverse('admin:fulltext_document_changelist')}?switch__exact={site.repository.pk}&status__exact=failed"
    assert failed.replace("&", "&amp;") in admin_client.get(reverse("admin:fulltext_switch_changelist")).text
    assert "HTTP 403" in admin_client.get(failed).text
    assert "HTTP 403" in admin_client.get(reverse("admin:fulltext_document_change", args=[record.pk])).text
    site.pdf()
    admin_client.post(failed, {"action": "try_again", "_selected_action": record.pk})
    site.index()
    assert titles("axolotl") == ["Salamanders"]


def test_a_portal_without_full_text_asks_its_database_for_none(db, client, django_assert_max_num_queries):
    add("Salamanders", other_titles=["Newts"], contributors=["Axolotl, Ada"])
    catch_up()
    with django_assert_max_num_queries(100) as made:
        assert "Salamanders" in results(client, "axolotl")
    assert not [query for query in made.captured_queries if "fulltext_" in query["sql"]]
