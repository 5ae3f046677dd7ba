import pytest

from search.indexer import catch_up
from search.models import Collection
from tests.factories import make_record, make_repository

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def record():
    repository = make_repository(is_sample=True)
    for number in range(24):
        record = make_record(
            repository,
            title=f"Coral reefs, survey {number}",
            creator=["Müller, Anna", f"Okafor, B{number}"],
            subject=["Marine biology", f"Region {number % 9}"],
            description="Warming bleaches corals. " * 20,
            date=str(1990 + number),
            type="book" if number % 3 else "article",
            language="de" if number % 2 else "en",
            rights="info:eu-repo/semantics/openAccess",
            identifier=f"https://example.org/{number}.pdf",
        )
    Collection.objects.create(slug="reefs", name="Reefs", query="reef", description="About reefs.")
    catch_up()
    return record


def violations(page):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    return [(page.url, each["id"], each["nodes"][0]["html"]) for each in found]


def test_a_reader_searches_narrows_goes_back_opens_and_exports(page, record):
    page.goto("/")
    page.get_by_role("combobox").fill("coral")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="24 results").wait_for()
    page.get_by_role("link", name="German 12").click()
    page.get_by_label("From year").fill("2010")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("heading", name="2 results", exact=True).wait_for()
    page.go_back()
    page.get_by_role("heading", name="12 results").wait_for()

    page.get_by_text("Export").click()
    assert violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="RIS").click()
    assert download.value.path().read_text().count("TY  - ") == 12

    page.get_by_role("link", name="Coral reefs, survey 23").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="BibTeX").click()
    assert "survey 23" in download.value.path().read_text()


def test_a_suggestion_is_chosen_by_keyboard(page, record):
    page.goto("/")
    page.get_by_role("combobox").press_sequentially("mari")
    page.get_by_role("option", name="Marine biology").wait_for()
    page.keyboard.press("ArrowDown")
    assert violations(page) == []
    page.keyboard.press("Enter")
    page.wait_for_url("**/search?subject=Marine+biology")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 340)])
def test_no_page_has_an_axe_violation_or_scrolls_sideways(page, record, settings, scheme, width):
    settings.IS_DEMO = True
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    found = []
    for url in [
        *("/", "/search?q=coral&size=3&language=eng", "/search?q=corla+reefs&size=2", "/search?q=zebra"),
        *("/search/advanced", f"/records/{record.public_id}", f"/records/{record.public_id}/original"),
        *("/repositories/", "/repositories/sample", "/collections/", "/collections/reefs?size=1", "/statistics"),
        *("/browse/creators", "/browse/titles?starts=c&size=2", "/browse/dates", "/browse/types", "/nowhere"),
    ]:
        page.goto(url)
        found += violations(page)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append((url, "too wide"))
    assert found == []
