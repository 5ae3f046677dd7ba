import csv
import io
import json
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import example, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from lxml import etree, html

from access_log.middleware import SERVED
from search.indexer import catch_up
from search.models import Collection
from tests.factories import delete_record, make_record, make_repository
from tests.search.engines import lose_index
from tests.search.helpers import add, add_many

pytestmark = pytest.mark.django_db

PAGES = [
    *("/", "/search", "/search?q=coral", "/search/advanced", "/repositories/", "/collections/", "/statistics"),
    *(f"/browse/{name}" for name in ("subjects", "creators", "titles", "dates", "types", "languages")),
]


@pytest.fixture
def reefs():
    record = add(
        "Coral reefs & their 100% {decline}",
        creators=["Müller, Anna", "Food and Agriculture Organization"],
        abstract="A long opening. " * 40 + "Warming bleaches the corals.\n\nER  - second paragraph",
        subjects=["Marine biology", "Écologie"],
        source="Journal of Reefs",
        year=2020,
        date="2020-05",
        languages=["eng"],
        type="research article",
        access="open",
        doi="10.1000/reef_1",
        url="https://example.org/1",
        documents=["https://example.org/1.pdf"],
    )
    add("=Coral islands", "north", creators=["Okafor, Ben"], year=1999, date="1999", languages=["deu"], type="book")
    add("珊瑚礁的生态学习", "north")
    catch_up()
    return record


def page_at(client, url, status=200, **parameters):
    response = client.get(url, parameters or None)
    assert response.status_code == status
    return html.fromstring(response.content.decode())


def texts(page, path):
    return [" ".join(element.text_content().split()) for element in page.xpath(path)]


def follow_link(client, page, text, base="/search"):
    [link, *_] = page.xpath("//main//a[contains(., $text)]/@href", text=text)
    return page_at(client, base + link if link.startswith("?") else link)


def test_every_page_works_in_an_empty_portal(client):
    assert [url for url in PAGES if client.get(url).status_code != 200] == []


def test_every_link_on_every_page_leads_somewhere(client, reefs):
    Collection.objects.create(slug="reefs", name="Reefs", query="reef")
    pages = [*PAGES, f"/records/{reefs.public_id}", "/repositories/north", "/collections/reefs"]
    links = {
        urlsplit(url).path + link if link.startswith("?") else link
        for url in pages
        for link in page_at(client, url).xpath("//main//a/@href")
        if link[0] in "/?" and ("starts=" not in link or link.endswith("C"))
    }
    assert len(links) > 40
    assert [link for link in links if client.get(link).status_code not in (200, 302)] == []


def test_results_mark_each_form_of_a_word_in_the_title_and_a_snippet(client, reefs):
    page = page_at(client, "/search", q="corals bleach")
    assert texts(page, "(//ol)[1]//mark") == ["Coral", "bleaches", "corals"]
    assert texts(page, "//p[@class='snippet']")[0].startswith("… ")


def test_chinese_is_marked_in_the_script_of_the_record(client, reefs):
    assert texts(page_at(client, "/search", q="生態學"), "//mark") == ["生态学"]


def test_a_facet_narrows_and_its_chip_widens_again(client, reefs):
    narrowed = follow_link(client, page_at(client, "/search", q="coral"), "German")
    assert texts(narrowed, "//h3") == ["=Coral islands"]
    assert len(texts(follow_link(client, narrowed, "Remove"), "//h3")) == 2


def test_pages_of_results_hold_each_record_once(client):
    add_many([{"title": f"Tide {number}", "year": 2000} for number in range(25)])
    catch_up()
    first = page_at(client, "/search", sort="newest")
    assert len({*texts(first, "//h3"), *texts(follow_link(client, first, "Next"), "//h3")}) == 25


def test_a_results_page_makes_as_many_queries_for_one_hit_as_for_twenty(client):
    add_many([{"title": "Tide"}] * 10)
    add_many([{"title": "Tide"}] * 9 + [{"title": "Tide table"}], "north")
    catch_up()
    counts = []
    for size in (1, 20):
        with CaptureQueriesContext(connection) as queries:
            client.get("/search", {"q": "tide", "size": size})
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 5


def test_a_slip_gets_a_suggestion_that_finds_something(client, reefs):
    page = page_at(client, "/search", q="title:corla mullre")
    assert texts(page, "//p[@class='respelled']/a") == ["title:coral muller"]


def test_an_empty_page_offers_the_results_without_the_filters(client, reefs):
    assert "2 results without the filters" in page_at(client, "/search", q="coral", year="1800").text_content()


def test_suggestions_complete_subjects_creators_and_titles(client, reefs):
    def suggested(q):
        return [each["text"] for each in client.get("/search/suggest", {"q": q}).json()["suggestions"]]

    assert suggested("ecol") == ["Écologie"]
    assert suggested("MULL") == ["Müller, Anna"]
    assert suggested("coral isl") == ["=Coral islands"]


@pytest.mark.parametrize(
    ("typed", "name"), [("ana silva", "Silva, Ana"), ("silva an", "Silva, Ana"), ("陈大", "陳大文")]
)
def test_a_name_is_suggested_in_either_order_and_script(client, typed, name):
    add("Paper", creators=["Silva, Ana", "陳大文"])
    catch_up()
    assert [each["text"] for each in client.get("/search/suggest", {"q": typed}).json()["suggestions"]] == [name]


@pytest.mark.parametrize("q", ["corl reefs ".ljust(1000, "."), "a" * 999 + "*", "𐐨" * 999 + "*"], ids=range(3))
def test_a_query_at_the_limit_of_length_is_answered(client, reefs, q):
    assert client.get("/search", {"q": q}).status_code == 200


@pytest.mark.parametrize("character", "oæﬃ台ﷲ")
def test_the_longest_beginnings_are_answered(client, reefs, character):
    assert client.get("/search/suggest", {"q": character * 100}).status_code == 200
    assert client.get("/browse/titles", {"starts": character * 20}).status_code == 200


def test_a_body_is_cited_whole_and_a_person_by_parts(client):
    record = add("Paper", creators=["Smith and Sons, Inc.", "Silva, Ana"])
    [item] = json.loads(client.get(f"/records/{record.public_id}/citation.json").content)
    assert item["author"] == [{"literal": "Smith and Sons, Inc."}, {"family": "Silva", "given": "Ana"}]


def test_the_advanced_form_writes_a_query(client, reefs):
    form = {"every": "warm", "phrase": 'coral "reefs', "some": 'sea OR "salt water"', "none": "fish eel"}
    response = client.get("/search/advanced", form | {"creator": "Anna Müller", "year_from": 2000, "language": "eng"})
    assert parse_qs(urlsplit(response.url).query) == {
        "q": ['warm "coral reefs" (sea OR "salt water") creator:(Anna Müller) NOT fish NOT eel'],
        "year_from": ["2000"],
        "language": ["eng"],
    }


def test_browsing_by_letter_ignores_case_accents_and_punctuation(client, reefs):
    assert texts(page_at(client, "/browse/subjects", starts="e"), "//ul[@class='register']/li") == ["Écologie 1"]
    assert texts(page_at(client, "/browse/titles", starts="C"), "//h3") == ["=Coral islands", reefs.description.title]


def test_a_record_page_leads_first_to_the_full_text(client, reefs):
    [first, *_] = page_at(client, f"/records/{reefs.public_id}").xpath("//article//a[contains(@class, 'button')]/@href")
    assert client.get(first).url == "https://example.org/1.pdf"


def test_a_record_page_has_tags_for_zotero_and_similar_records(client, reefs):
    page = page_at(client, f"/records/{reefs.public_id}")
    tags = {meta.get("name"): meta.get("content") for meta in page.xpath("//meta")}
    assert (tags["citation_journal_title"], tags["citation_publication_date"]) == ("Journal of Reefs", "2020/05")
    assert texts(page, "//h3") == ["=Coral islands"]


def test_the_original_is_shown_as_text_and_downloaded_as_harvested(client):
    record = make_record(make_repository(), title="Tide")
    assert "<dc:title>Tide</dc:title>" in texts(page_at(client, f"/records/{record.public_id}/original"), "//pre")[0]
    download = client.get(f"/records/{record.public_id}/original.xml")
    assert (download.content, download["Content-Disposition"][:10]) == (record.originals.get().xml, "attachment")


def test_a_removed_record_answers_410_and_leaves_every_page_at_once(client, reefs):
    delete_record(reefs)
    for ending in ("", "/go/1", "/citation.bib", "/original", "/original.xml"):
        assert client.get(f"/records/{reefs.public_id}{ending}").status_code == 410
    others = ["/search/suggest?q=mul", "/search?q=mullre", "/search/feed.atom", "/search/export.csv", "/sitemap-0.xml"]
    for url in [*PAGES, *others]:
        text = client.get(url).content.decode().lower()
        assert [word for word in ("decline", "müller", "muller", "marine", reefs.public_id) if word in text] == [], url


def test_reading_counts_as_demand_and_copying_does_not(client, reefs):
    def demand(url):
        return client.get(url).wsgi_request.META.get(SERVED)

    record = f"/records/{reefs.public_id}"
    assert [demand(url) for url in ("/search?q=reefs", record, f"{record}/go/1")] == [{reefs.repository_id}] * 3
    assert not any(map(demand, ["/search/feed.atom", "/search/export.ris", "/search/suggest?q=coral", "/"]))


def test_bibtex_escapes_what_latex_would_read(client, reefs):
    entry = client.get(f"/records/{reefs.public_id}/citation.bib").content.decode()
    assert entry.startswith("@article{muller2020-")
    assert "author = {Müller, Anna and {Food and Agriculture Organization}}," in entry
    assert r"title = {{Coral reefs \& their 100\% \textbraceleft{}decline\textbraceright{}}}," in entry
    assert "doi = {10.1000/reef_1}," in entry


def test_ris_keeps_each_value_on_its_line(client, reefs):
    lines = client.get("/search/export.ris?q=reefs").content.decode().splitlines()
    assert (lines[0], [line for line in lines if line.startswith("ER")]) == ("TY  - JOUR", ["ER  - "])
    assert "DA  - 2020/05//" in lines


def test_csl_json_splits_personal_names(client, reefs):
    [item] = json.loads(client.get("/search/export.json?q=reefs").content)
    assert item["author"] == [{"family": "Müller", "given": "Anna"}, {"literal": "Food and Agriculture Organization"}]
    assert (item["type"], item["issued"]) == ("article-journal", {"date-parts": [[2020, 5]]})


def test_csv_has_the_full_matches_and_no_formula(client, reefs):
    rows = csv.DictReader(io.StringIO(client.get("/search/export.csv?q=coral+islands").content.decode("utf-8-sig")))
    assert [(row["title"], row["repository"]) for row in rows] == [("'=Coral islands", "north")]


def test_the_feed_lists_the_newest_arrivals_first(client, reefs):
    feed = etree.fromstring(client.get("/search/feed.atom?q=coral").content)
    assert [title.text for title in feed.iterfind("{*}entry/{*}title")] == ["=Coral islands", reefs.description.title]


def test_sitemaps_lead_to_every_live_record(client, reefs, monkeypatch):
    monkeypatch.setattr("search.views.site.IDS_A_SITEMAP", 2)

    def locations(url):
        return [each.text for each in etree.fromstring(client.get(url).content).iterfind(".//{*}loc")]

    index = client.get("/robots.txt").content.decode().split("Sitemap: ")[1].strip()
    pages = [url for sitemap in locations(index) for url in locations(sitemap)]
    assert sum("/records/" in url for url in pages) == 3
    assert {client.get(url).status_code for url in pages} == {200}


def test_a_repository_page_gives_its_size_and_open_share(client, reefs):
    assert texts(page_at(client, "/repositories/sample"), "//dl[@class='figures']//dd")[:2] == ["1", "100%"]
    assert texts(page_at(client, "/statistics"), "//dl[@class='figures']//dd")[:3] == ["3", "2", "33% Not stated for 2"]


def test_samples_and_the_demo_are_labelled(client, settings):
    settings.IS_DEMO = True
    record = make_record(make_repository(is_sample=True), title="Tide")
    catch_up()
    for url in ("/", "/search", "/repositories/", "/repositories/sample", f"/records/{record.public_id}"):
        page = page_at(client, url)
        assert "generated sample" in texts(page, "//main//*[@class='badge']") and page.xpath("//p[@class='demo']"), url


def test_name_colour_and_logo_are_settings(client, settings, tmp_path):
    (tmp_path / "logo.png").write_bytes(b"picture")
    settings.SITE_NAME, settings.SITE_COLOUR, settings.SITE_LOGO = "Bibliotek", "#a01010", str(tmp_path / "logo.png")
    page = page_at(client, "/")
    assert texts(page, "//title") == ["Bibliotek"]
    assert b"#a01010" in client.get(page.xpath("//link[contains(@href, 'colour')]/@href")[0]).content
    assert b"".join(client.get(page.xpath("//img/@src")[0]).streaming_content) == b"picture"


def test_a_reader_gets_no_cookie_until_choosing_a_language(client, reefs):
    assert not client.get("/search").cookies
    assert client.post("/language", {"language": "zh-hans", "next": "/browse/languages"}).url == "/browse/languages"
    assert "德语" in page_at(client, "/browse/languages").text_content()


def test_markup_in_a_record_or_a_query_stays_text(client):
    markup = '"><script>alert(1)</script>'
    record = add(markup, creators=[markup], abstract=markup, subjects=[markup], source=markup, rights=[markup])
    catch_up()
    for url in [*PAGES, f"/search?q={markup}&subject={markup}&type={markup}", f"/records/{record.public_id}"]:
        assert b"<script>" not in client.get(url).content, url
    summary = etree.fromstring(client.get("/search/feed.atom").content).findtext(".//{*}summary")
    assert "<script>" not in summary and unescape(summary) == markup


def test_without_an_index_search_says_so_and_records_still_open(client, reefs):
    lose_index()
    assert "being rebuilt" in page_at(client, "/search", 503).text_content()
    assert [client.get(url).status_code for url in ("/", f"/records/{reefs.public_id}")] == [200, 200]


def test_a_fault_of_ours_gets_a_page_that_keeps_its_cause_back(client, monkeypatch):
    monkeypatch.setattr("search.views.results.search", lambda *arguments: {}["secret"])
    client.raise_request_exception = False
    text = page_at(client, "/search", 500).text_content()
    assert "Something went wrong" in text
    assert "secret" not in text


def test_the_advanced_form_says_when_a_field_is_too_long(client):
    assert "at most 1000 characters" in page_at(client, "/search/advanced", title="a " * 600).text_content()


def test_a_search_past_a_limit_is_refused_politely_and_kept_in_the_box(client):
    page = page_at(client, "/search", 400, q="(" * 500)
    assert "at most 10 levels" in page.text_content()
    assert page.xpath("//input[@name='q']/@value") == ["(" * 500]


SYNTAX = st.sampled_from(
    [
        *("AND", "OR", "NOT", "title:", "year:", "doi:", "language:", "repository:", "creator:", "10.1000/", "http://"),
        *("coral", "reefs", "corla", "co*", "珊瑚", "2020", "..", "978026237325", "ı", "ſubject:", "\u0301", "\x00"),
        *("ISBN ", "0378-5955", " -fish", "الم", "𐐨" * 300, "ﬃ" * 400),
        *'()"*:- ',
        *"    ",
    ]
)
TYPED = st.lists(SYNTAX | st.text(max_size=4), max_size=25).map("".join)
PARAMETERS = ["year", "type", "language", "repository", "subject", "starts", "page", "size", "sort", "after"]


@hypothesis_settings(max_examples=120)
@given(q=TYPED, others=st.dictionaries(st.sampled_from(PARAMETERS), TYPED | st.integers(-1, 2**70), max_size=1))
@example(q="(" * 20_000, others={})
@example(q="NOT " * 250, others={})
@example(q="ﷺ" * 1000, others={"starts": "ﷺ" * 20})
@example(q="coral", others={"page": 500})
@example(q="", others={"size": 0, "page": 10**30})
def test_no_query_gives_a_server_error(client, reefs, q, others):
    for url in ("/search", "/api/v1/search", "/search/suggest", "/search/feed.atom"):
        assert client.get(url, {"q": q, **others}).status_code in (200, 400)
    assert client.get("/browse/creators", {"starts": q[:20]}).status_code == 200
    assert client.get("/search/advanced", {"every": q, "title": q}, follow=True).status_code in (200, 400)
