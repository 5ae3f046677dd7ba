"""The pages that people read."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.factories import make_record
from tests.publish.helpers import RICH, make_records

pytestmark = pytest.mark.django_db
LIST = "verb=ListRecords&metadataPrefix=oai_dc"


def test_the_documentation_page_lists_every_endpoint_and_loads_nothing_from_elsewhere(client):
    page = client.get("/api/v1/docs").text
    assert all(path in page for path in client.get("/api/v1/openapi.json").json()["paths"])
    assert not re.search(r'(src|href)="(https?:)?//(?!testserver)', page)


def test_a_browser_gets_a_page_in_which_harvested_text_stays_text(client, repository):
    make_record(repository, title="x <blink>y")
    response = client.get(f"/oai?{LIST}", headers={"Accept": "text/html", "Sec-Fetch-Dest": "document"})
    assert response["Content-Type"].startswith("text/html")
    assert "x &lt;blink&gt;y" in response.text
    assert "<blink>" not in response.text


def test_a_harvester_that_accepts_html_still_gets_xml(client, db):
    response = client.get("/oai?verb=Identify", headers={"Accept": "text/html, image/gif, image/jpeg, */*; q=.2"})
    assert response["Content-Type"].startswith("text/xml")


@pytest.mark.parametrize("query", ["", "verb=ListSets", "verb=ListIdentifiers&metadataPrefix=oai_dc", "verb=None"])
def test_each_kind_of_reply_has_a_readable_page(client, repository, query):
    make_record(repository, title="Rivers")
    response = client.get(f"/oai?{query}", headers={"Accept": "text/html", "Upgrade-Insecure-Requests": "1"})
    readable = response.text.partition("<h2>")[2].partition("<details>")[0]
    assert re.search("persistent|repository:sample|badVerb", readable)


@pytest.mark.browser
def test_a_person_walks_from_the_base_url_to_a_record_in_another_format(repository, page):
    make_records(repository, 20)
    make_record(repository, **RICH)
    page.goto("/oai")
    for name in ("Sets", "repository:sample", "Next page", re.compile("^oai:"), "sp_record"):
        page.locator(".pub").get_by_role("link", name=name).click()
    assert page.get_by_text("Rivers & <lakes>: n<k", exact=True).is_visible()
    assert Axe().run(page).violations_count == 0


@pytest.mark.browser
def test_the_api_documentation_is_accessible_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/api/v1/docs")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert Axe().run(page).violations_count == 0
