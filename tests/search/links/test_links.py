import itertools

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from search.indexer import catch_up
from search.links import neighbours
from search.links.finding import links_of
from search.works.copies import best_copies
from tests.factories import delete_record
from tests.search.engines import lose_index
from tests.search.helpers import add, add_many, titles

pytestmark = pytest.mark.django_db

PAPER, DATA = "doi:10.5555/paper", "doi:10.5555/data"


def relating(relations):
    return {"relations": list(relations), "relation_kinds": {name: kind for name, kind in relations.items() if kind}}


def work(title, name=None, relations=(), **fields):
    return add(title, doi=name and name.removeprefix("doi:"), **relating(dict(relations)), **fields)


def groups(record):
    catch_up()
    return {group.name: group for group in links_of(best_copies([record.pk])[0].copies)}


def links(record):
    return {name: [link.title for link in group.links] for name, group in groups(record).items()}


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_links_run_both_ways_whatever_the_order_of_arrival(order):
    makers = [
        lambda: work("Paper", PAPER),
        lambda: work("Data", DATA, {PAPER: "supplement-to"}, type="dataset"),
        lambda: work("Later", None, {PAPER: "cites"}),
    ]
    made = {}
    for number in order:
        made[number] = makers[number]()
        catch_up()
    assert [links(made[number]) for number in range(3)] == [
        {"dataset": ["Data"], "cited-by": ["Later"]},
        {"publication": ["Paper"]},
        {"cites": ["Paper"]},
    ]


@pytest.mark.parametrize(
    ("kind", "its_type", "forth", "back"),
    [
        ("cited-by", None, "cited-by", "cites"),
        ("version", None, "version", "version"),
        ("part-of", None, "part-of", "has-part"),
        ("supplement", None, "supplement", "supplement-to"),
        (None, None, "related", "related"),
        (None, "dataset", "dataset", "publication"),
        ("software", "software", "software", "publication"),
    ],
)
def test_each_kind_has_its_inverse(kind, its_type, forth, back):
    one, other = work("One", PAPER, {DATA: kind}), work("Other", DATA, type=its_type)
    assert (links(one), links(other)) == ({forth: ["Other"]}, {back: ["One"]})


def test_a_link_that_both_sides_state_is_shown_once():
    paper = work("Paper", PAPER, {DATA: "cites"})
    work("Earlier", DATA, {PAPER: "cited-by", "hdl:1/2": None})
    assert links(paper) == {"cites": ["Earlier"]}


def test_every_copy_of_a_work_lends_its_identifiers_relations_and_files():
    same = {"creators": ["Ng, Ada"], "year": 2020}
    first = work("Tides of the north", PAPER, documents=["https://a.example/a.pdf"], slug="a", **same)
    work("Tides of the north", None, {DATA: "dataset"}, identifiers=["hdl:1/2"], slug="b", **same)
    data = work("Data", DATA, type="dataset")
    for slug in ("a", "b"):
        work("A later study of tides", None, {"hdl:1/2": "cites"}, slug=slug, **same)
    assert links(first) == {"dataset": ["Data"], "cited-by": ["A later study of tides"], "file": ["a.pdf"]}
    assert links(data) == {"publication": ["Tides of the north"]}


def test_an_address_links_with_either_scheme_and_without_its_last_slash():
    target = work("Target", url="https://r.example/7/")
    source = work("Source", None, {"url:http://r.example/7": "cites"})
    assert (links(source), links(target)) == ({"cites": ["Target"]}, {"cited-by": ["Source"]})


def test_a_work_that_the_portal_lacks_is_linked_outward():
    [link] = groups(work("Paper", None, {DATA: "dataset"}))["dataset"].links
    assert (link.url, link.is_outward) == ("https://doi.org/10.5555/data", True)


def test_an_identifier_that_many_works_claim_links_none_of_them():
    articles = [work(f"Article {number}", PAPER, identifiers=["issn:0378-5955"]) for number in range(4)]
    work("Data", DATA)
    citing = work("Citing", None, {PAPER: "cites", DATA: "cites", "issn:0378-5955": "part-of"})
    assert (links(citing), links(articles[0])) == ({"cites": ["Data", PAPER]}, {})


def test_an_isbn_names_the_book_and_not_its_chapters():
    isbn = "isbn:9780306406157"
    chapters = [work(f"Chapter {number}", type="book part", identifiers=[isbn]) for number in range(5)]
    work("Book", type="book", identifiers=[isbn])
    assert (links(work("Review", None, {isbn: "cites"})), links(chapters[0])) == ({"cites": ["Book"]}, {})


def test_a_removed_record_leaves_the_links_before_the_index_knows(client):
    paper = work("Paper", PAPER, {DATA: "dataset"})
    gone = [work("Secret data", DATA), work("Secret citation", None, {PAPER: "cites"})]
    catch_up()
    assert client.get(f"/records/{paper.public_id}").text.count("Secret") == 2
    for record in gone:
        delete_record(record)
    assert "Secret" not in client.get(f"/records/{paper.public_id}").text


def test_many_citations_are_counted_and_do_not_crowd_out_the_data(client, monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_INCOMING", 6)
    paper = work("Paper", PAPER)
    work("Data", DATA, {PAPER: "supplement-to"}, type="dataset", year=1990)
    add_many([{"title": f"Citing {number}", "year": 2020, **relating({PAPER: "cites"})} for number in range(9)])
    found = groups(paper)
    assert (found["cited-by"].total, len(found["cited-by"].links), found["dataset"].total) == (9, 6, 1)
    assert client.get(found["cited-by"].search_url).context["results"].total == 9


def test_the_works_of_a_project_find_each_other():
    paper = work("Paper", grants=["EC/FP7/123"])
    work("Data", grants=["European Commission//123"])
    work("Other", grants=["EC/FP7/124"])
    [project] = groups(paper)["project"].links
    assert (project.title, project.note) == ("EC · FP7 · 123", "2 works")
    assert set(titles("grant:EC/FP7/123")) == {"Paper", "Data"}


def test_links_can_be_searched_for():
    work("Citing", None, {PAPER: "cites"})
    work("Data", None, {PAPER: "supplement-to"})
    catch_up()
    assert (titles("cites:10.5555/PAPER"), len(titles("related:https://doi.org/10.5555/paper"))) == (["Citing"], 2)


def test_the_page_shows_titles_as_text_in_a_fixed_number_of_queries(client):
    paper, counts = work("Paper", PAPER), []
    for many in (1, 20):
        add_many([{"title": f"<i>{many} {number}", **relating({PAPER: "cites"})} for number in range(many)])
        catch_up()
        with CaptureQueriesContext(connection) as made:
            assert "&lt;i&gt;1 0" in client.get(f"/records/{paper.public_id}").text
        counts.append(len(made))
    assert counts[0] == counts[1]


def test_without_an_index_the_page_still_shows_what_the_record_states(client):
    paper = work("Paper", PAPER, {DATA: "dataset"})
    catch_up()
    lose_index()
    assert "https://doi.org/10.5555/data" in client.get(f"/records/{paper.public_id}").text


def test_the_api_gives_a_record_with_its_links(client):
    paper, data = work("Paper", PAPER, {DATA: "dataset"}), work("Data", DATA, url="https://d.example/1")
    catch_up()
    entry = {"id": data.public_id, "title": "Data", "identifier": DATA, "url": "https://d.example/1"}
    assert client.get(f"/api/v1/records/{paper.public_id}").json()["links"] == {
        "dataset": {"total": 1, "items": [entry]}
    }
