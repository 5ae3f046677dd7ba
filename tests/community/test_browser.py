import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.community.helpers import arrives, make_community

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_a_reader_saves_a_search_and_a_record_joins_and_reads_the_news(page, live_server, client, reader):
    def check():
        assert Axe().run(page).response["violations"] == []
        assert page.evaluate("document.documentElement.scrollWidth") == 375

    make_community("kelp")
    arrives("Coral reefs of old", subjects=["Ecology"])
    page.set_viewport_size({"width": 375, "height": 700})
    page.context.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}])
    page.goto("/search?q=coral")
    page.get_by_role("link", name="Save this search").click()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Nothing new yet.").wait_for()
    page.goto("/communities/seas")
    page.get_by_role("button", name="Join").click()
    page.get_by_text("You are a member.").wait_for()
    check()
    arrives("Young coral", subjects=["Ecology"])
    arrives("Young kelp")
    page.goto("/for-you/")
    page.get_by_role("link", name="Young coral").click()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="It is among your saved records.").click()
    page.get_by_role("link", name="What is new").click()
    page.get_by_text("Also about: Ecology").wait_for()
    assert page.locator(".hits h3").all_inner_texts() == ["Young coral", "Young kelp", "Coral reefs of old"]
    check()
