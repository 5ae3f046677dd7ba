import pytest

pytestmark = pytest.mark.django_db


def policy(response):
    return {name: set(values) for name, *values in map(str.split, response["Content-Security-Policy"].split(";"))}


@pytest.mark.parametrize("path", ["/repositories/", "/no-such-page"])
def test_a_public_page_allows_only_our_own_files(client, path):
    found = policy(client.get(path))

    assert found["default-src"] == {"'none'"}
    assert set().union(*found.values()) == {"'none'", "'self'"}


def test_a_public_page_is_as_strict_for_staff(admin_client):
    assert policy(admin_client.get("/repositories/"))["script-src"] == {"'self'"}


@pytest.mark.parametrize("path", ["/admin/", "/dashboard/", "/quality/"])
def test_a_page_in_the_admins_theme_may_evaluate_but_runs_no_inline_script(admin_client, path):
    assert policy(admin_client.get(path))["script-src"] == {"'self'", "'unsafe-eval'"}


def test_xml_runs_no_script_at_all(client):
    found = policy(client.get("/oai?verb=Identify"))

    assert found["default-src"] == {"'none'"}
    assert "script-src" not in found
