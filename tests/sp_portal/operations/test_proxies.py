import runpy

import pytest
from django.test import RequestFactory

from sp_portal.operations import proxies
from sp_portal.settings import security, site

pytestmark = pytest.mark.django_db
PUBLIC = "https://search.example.org"
THROUGH_A_PROXY = {"Host": "127.0.0.1:8000", "X-Forwarded-For": "93.184.216.34"}


@pytest.fixture
def public(settings, monkeypatch):
    settings.SITE_URL, settings.PROXIES = PUBLIC, 1
    monkeypatch.setattr(site, "SITE_URL", PUBLIC)
    for name, value in runpy.run_path(security.__file__).items():
        if name.startswith(("SECURE_", "ALLOWED_", "CSRF_", "SESSION_")):
            setattr(settings, name, value)


def test_a_proxy_that_names_neither_host_nor_scheme_gets_pages_with_public_links(public, client):
    response = client.get("/robots.txt", headers=THROUGH_A_PROXY)

    assert f"{PUBLIC}/sitemap" in response.text
    assert response.wsgi_request.build_absolute_uri("/a") == f"{PUBLIC}/a"
    assert response["Strict-Transport-Security"] == "max-age=31536000"


def test_a_reader_who_came_without_tls_is_sent_to_the_public_address(public, client):
    response = client.get("/search?q=a", headers=THROUGH_A_PROXY | {"X-Forwarded-Proto": "http"})

    assert response["Location"] == f"{PUBLIC}/search?q=a"


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "10.1.2.3:8000"])
def test_a_health_check_needs_neither_tls_nor_the_public_name(public, client, host):
    assert client.get("/healthz", headers={"Host": host}).text == "ok\n"


def test_other_pages_are_not_served_under_a_strange_name(public, client):
    assert client.get("/robots.txt", headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize(
    ("count", "host", "forwarded", "problem"),
    [
        (0, "localhost", "", None),
        (0, "localhost", "93.184.216.34", proxies.UNCOUNTED),
        (1, "localhost", "", None),
        (1, "search.example.org", "", proxies.TOO_MANY),
        (1, "search.example.org", "10.0.0.7", None),
        (1, "search.example.org", "forged, 93.184.216.34", None),
        (1, "search.example.org", "93.184.216.34, 10.0.0.7", proxies.TOO_FEW),
        (2, "search.example.org", "93.184.216.34, 10.0.0.7", None),
        (2, "search.example.org", "93.184.216.34", proxies.TOO_MANY),
    ],
)
def test_a_wrong_number_of_proxies_is_recognised(settings, count, host, forwarded, problem):
    settings.PROXIES = count
    request = RequestFactory().get("/", headers={"Host": host, "X-Forwarded-For": forwarded})

    assert proxies.proxy_problem(request) == problem


def test_a_forgotten_proxy_is_logged_once_and_shown_in_the_admin(admin_client, caplog):
    pages = [admin_client.get("/admin/", headers=THROUGH_A_PROXY).text for _ in range(2)]

    assert "SP_PORTAL_PROXIES=1" in pages[1]
    assert caplog.messages == [str(proxies.UNCOUNTED)]
