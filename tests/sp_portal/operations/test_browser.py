"""Follows the links of the demo as its admin, and opens one page of every route that they reach."""

import re
from urllib.parse import urlsplit

import pytest
from django.urls import Resolver404, resolve, reverse

pytestmark = pytest.mark.browser

WATCH = """
window.violations = [];
addEventListener("securitypolicyviolation", (event) =>
  violations.push(`${event.effectiveDirective} ${event.blockedURI} ${event.sourceFile}`));
"""


def route_of(url):
    try:
        found = resolve(urlsplit(url).path)
    except Resolver404:
        return None
    return found.route


def test_no_page_breaks_the_content_security_policy(portal, page):
    portal.serve("demo")
    page.add_init_script(WATCH)
    waiting, seen, violations = [], set(), {}

    def crawl(*paths):
        waiting.extend(portal.url + path for path in paths)
        while waiting:
            url = waiting.pop(0)
            if not url.startswith(portal.url) or (route := route_of(url)) in seen:
                continue
            seen.add(route)
            reply = page.request.get(url, max_redirects=0)  # links to records lead on to other hosts
            if not reply.headers.get("content-type", "").startswith("text/html") or 300 <= reply.status < 400:
                continue
            assert reply.status < 500, url
            assert "default-src 'none'" in reply.headers["content-security-policy"]
            page.goto(url)
            links, found = page.evaluate(
                "new Promise(requestAnimationFrame).then(() => [[...document.links].map((a) => a.href), violations])"
            )
            waiting.extend(links)
            violations.update(dict.fromkeys(found, url))

    crawl("/", "/search?q=coral", "/no-such-page")
    public = len(seen)
    page.goto(f"{portal.url}{reverse('account_login')}?next=/admin/")
    page.fill("[name=login]", "admin")
    page.fill("[name=password]", re.search(r"admin +with the password (\S+)", portal.greeting)[1])
    page.keyboard.press("Enter")
    page.wait_for_url(f"{portal.url}/admin/")
    seen.discard(route_of("/"))
    crawl("/admin/", "/")

    assert violations == {}
    assert 15 < public < len(seen) - 30


def test_the_watch_does_notice_a_violation(page):
    page.add_init_script(WATCH)
    page.goto("/repositories/")

    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<p style=\"color: red\">')")

    page.wait_for_timeout(200)
    assert page.evaluate("violations")[0].startswith("style-src-attr")
