import pytest
from playwright.sync_api import expect

from harvest.models import Record
from tests.factories import make_record

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_an_admin_maps_a_value_and_adds_a_rule_on_a_phone(page, admin_user, repository, run_jobs):
    make_record(repository, title="Tides", creator="Ng and Berg", type="Reprot")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/quality/values/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", "password")
    page.click("button[type=submit]")
    page.get_by_role("button", name="Map", exact=True).click()
    page.get_by_text("Mappings in force").wait_for()

    page.goto("/quality/rules/sample/")
    page.select_option("[name=form-0-action]", label="Split values")
    page.select_option("[name=form-0-field]", label="creator")
    page.fill("[name=form-0-match]", " and ")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Changed: 1.")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("button", name="Save and clean again").click()
    page.get_by_text("The rules are saved").wait_for()

    run_jobs()
    cleaned = Record.objects.get().description
    assert (cleaned.type, cleaned.creators) == ("report", ["Ng", "Berg"])
