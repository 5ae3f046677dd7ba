import pytest
from django.conf import settings

from harvest.models import Repository
from harvest.scheduling.tasks import tick
from harvest.scheduling.windows import backfill
from tests.harvest.scheduling.helpers import BUSY, QUIET, finish_harvest, hours_ago, papers_repositories, window_with

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]

# Axes and grids are grey, so a pixel with colour in it is data.
COLOURED_PIXELS = """() => [...document.querySelectorAll("canvas")].map((canvas) => {
  const { left, top, width, height } = Chart.getChart(canvas).chartArea;
  const { data } = canvas.getContext("2d").getImageData(left, top, width, height);
  return data.filter((red, at) => at % 4 == 0 && data[at + 3] > 200 && Math.abs(red - data[at + 2]) > 60).length;
})"""
ALL_DRAWN = "() => [...document.querySelectorAll('canvas')].every((canvas) => Chart.getChart(canvas))"


@pytest.fixture
def five(page, live_server, admin_client):
    session = admin_client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    repositories = papers_repositories()
    Repository.objects.update(granularity="YYYY-MM-DDThh:mm:ssZ")
    for repository in repositories:
        finish_harvest(repository, hours_ago(3, 30, 50))
    tick()
    backfill([dict(zip((r.pk for r in repositories), counts, strict=True)) for counts in (QUIET, QUIET, BUSY)])
    return repositories


def test_every_chart_is_drawn_and_fits_a_phone(page, five):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_viewport_size({"width": 390, "height": 800})
    for path in ("", "intervals/", "repositories/d2/", "what-if/"):
        page.goto(f"/dashboard/{path}")
        page.wait_for_function(ALL_DRAWN)
        pixels = page.evaluate(COLOURED_PIXELS)
        assert len(pixels) == 2 and min(pixels) > 100, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
    assert errors == []


def test_a_dashboard_refreshes_itself_and_keeps_what_was_typed(page, five):
    page.clock.install()
    page.goto("/dashboard/intervals/")
    page.fill("[name=q]", "half a wo")
    window_with(five, QUIET)
    page.clock.run_for(16_000)
    page.get_by_text("+62.3%").or_(page.get_by_text("+62.2%")).wait_for()
    assert page.input_value("[name=q]") == "half a wo"
    assert min(page.evaluate(COLOURED_PIXELS)) > 100


def test_the_figures_can_be_read_and_sorted_without_javascript(page, live_server, five):
    context = page.context.browser.new_context(java_script_enabled=False, storage_state=page.context.storage_state())
    plain = context.new_page()
    plain.goto(f"{live_server.url}/dashboard/intervals/")
    plain.get_by_role("link", name="AR", exact=True).click()
    assert "11.8 h" in plain.locator("tbody tr").first.inner_text()
