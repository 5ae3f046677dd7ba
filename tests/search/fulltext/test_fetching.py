import dataclasses
import itertools
import time
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from search.fulltext import fetching, finding, jobs
from search.fulltext.models import Document, Host
from sp_portal.samples.pdf import pdf
from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import SampleServer
from tests.search.fulltext.conftest import Site

READ, FAILED = Document.Status.READ, Document.Status.FAILED


@pytest.fixture
def other(site):
    """A second server of ours, which is private and not the repository's own."""
    with SampleServer(SampleRepository()) as server:
        yield Site(server, "other")


def waits(document):
    return document.due_at - document.tried_at


@pytest.mark.parametrize(
    ("html", "headers"),
    [
        ('<meta name="citation_pdf_url" content="../files/a b.pdf">', {}),
        ('<base href="/files/"><link rel="item" type="application/pdf" href="a%20b.pdf">', {}),
        ("<p>Hi", {"Link": '</x.zip>; rel="item"; type="application/zip", </files/a%20b.pdf>; rel="item"'}),
        ('<link rel="alternate" type="application/pdf" href="/files/a b.pdf#page=2">', {}),
    ],
)
def test_a_landing_page_names_the_document(site, html, headers):
    url = site.pdf(path="/files/a%20b.pdf")
    document = site.outcome(url=site.page(html, **headers))
    assert (document.status, document.url) == (READ, url)


def test_a_page_with_one_download_of_its_own_needs_no_tags(site):
    url = site.pdf(path="/bitstream/1/thesis.pdf")
    html = f'<a href="/policy.pdf">Policy</a><a href="{url}">PDF</a><a href="/bitstream/1/license.txt">Licence</a>'
    assert site.outcome(url=site.page(html)).url == url


def test_a_landing_page_is_not_itself_the_text(site):
    document = site.outcome(url=site.page('<p>An abstract. <a href="/policy.pdf">Our policy</a>'))
    assert (document.status, site.asked) == (FAILED, ["/item/1"])
    assert "names no document" in document.problem


def test_a_login_in_place_of_a_pdf_is_not_the_text(site):
    document = site.outcome(site.page('<p>Please sign in<input type="password">', "/paper.pdf"))
    assert "asks for a login" in document.problem


def test_html_and_plain_documents_are_read(site):
    html = site.page("<p>Chapter one", "/text")
    page = site.page(f'<meta name="citation_fulltext_html_url" content="{html}">')
    assert site.outcome(url=page).url == html
    assert site.outcome(site.server.publish("/a.txt", "Chapter two", "text/plain")).characters == len("Chapter two")


def test_a_dead_link_in_the_record_falls_back_on_the_landing_page(site):
    page = site.page(f'<meta name="citation_pdf_url" content="{site.pdf()}">')
    assert site.outcome(site.answer("/old.pdf", 404), url=page).status == READ


@pytest.mark.parametrize(
    "fields", [*({"access": level} for level in (None, "embargoed", "restricted", "closed")), {"type": "dataset"}]
)
def test_nothing_is_asked_for_a_record_that_is_not_an_open_text(site, fields):
    site.add(site.pdf(), **fields)
    site.fetch()
    assert not site.requests


@pytest.mark.parametrize(
    ("rules", "is_allowed"),
    [
        ("User-agent: *\nDisallow: /", False),
        ("\ufeffUser-agent: *\r\nDisallow: /*.pdf$", False),
        ("User-agent: *\nDisallow: /\nAllow: /paper", True),
        ("User-agent: *\nDisallow: /paper.pdf\nAllow: /paper.pdf", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: sp-portal\nDisallow: /admin", True),
        ("User-agent: *\nAllow: /\n\nUser-agent: SP-Portal\nDisallow: /%70aper", False),
        ("User-agent: *\nCrawl-delay: 3600", False),
    ],
)
def test_robots_rules_are_kept(site, rules, is_allowed):
    site.robots(rules)
    document = site.outcome(site.pdf())
    assert (site.asked, "robots.txt" in document.problem) == (["/paper.pdf"] * is_allowed, not is_allowed)


def test_robots_rules_hold_after_a_redirect(site):
    site.robots("User-agent: *\nDisallow: /private")
    site.outcome(site.answer("/a.pdf", 302, Location=site.pdf(path="/private/a.pdf")))
    assert site.asked == ["/a.pdf"]


def test_nothing_is_fetched_while_robots_txt_fails(site):
    site.answer("/robots.txt", 500)
    document = site.outcome(site.pdf())
    assert (site.asked, waits(document)) == ([], timedelta(hours=1))


def test_robots_txt_is_asked_once_a_day_and_we_say_who_we_are(site):
    site.outcome(site.pdf())
    site.outcome(site.pdf())
    Host.objects.update(robots_until=timezone.now())
    site.outcome(site.pdf())
    assert [request.path for request in site.requests].count("/robots.txt") == 2
    assert all(request.headers["User-Agent"].startswith("SP-Portal/") for request in site.requests)


def test_requests_are_a_crawl_delay_apart(site):
    site.robots("User-agent: *\nCrawl-delay: 0.2")
    site.outcome(url=site.page(f'<meta name="citation_pdf_url" content="{site.pdf()}">'))
    assert [later - earlier >= 0.2 for earlier, later in itertools.pairwise(site.times)] == [True, True]


@pytest.mark.parametrize(("tag", "status"), [("noindex", FAILED), ("otherbot: noindex", READ), ("nofollow", READ)])
def test_a_document_may_ask_not_to_be_indexed(site, tag, status):
    assert site.outcome(site.pdf(**{"X-Robots-Tag": tag})).status == status


@pytest.mark.parametrize("way", ["record", "redirect", "page", "robots"])
def test_another_private_address_is_never_reached(site, other, way):
    url = other.pdf()
    if way == "robots":
        site.answer("/robots.txt", 302, Location=url)
    links = {
        "record": url,
        "redirect": site.answer("/moved.pdf", 302, Location=url),
        "page": site.page(f'<meta name="citation_pdf_url" content="{url}">'),
        "robots": site.pdf(),
    }
    assert "private address" in site.outcome(links[way]).problem
    assert not other.requests
    assert other.outcome(url).status == READ


def test_a_repository_that_was_not_private_when_registered_reaches_no_private_address(site):
    type(site.repository).objects.update(is_private=False)
    assert "private address" in site.outcome(site.pdf()).problem
    assert not site.requests


def test_a_redirect_leads_only_to_the_web_and_not_for_ever(site):
    assert "not a web address" in site.outcome(site.answer("/a.pdf", 302, Location="mailto:a@example.org")).problem
    assert "more than 5 times" in site.outcome(site.answer("/b.pdf", 302, Location="/b.pdf")).problem


@pytest.mark.parametrize("body", [b"%PDF-" + bytes(5000), itertools.repeat(bytes(5000))], ids=["announced", "endless"])
def test_a_file_past_the_size_limit_is_refused(site, monkeypatch, body):
    monkeypatch.setattr(fetching, "LIMITS", dataclasses.replace(fetching.LIMITS, reply_bytes=2000))
    document = site.outcome(site.answer("/big.pdf", 200, body))
    assert "limit of 2,000 bytes" in document.problem
    assert waits(document) == jobs.RETRY_LASTING


def test_a_file_that_trickles_is_given_up(site, monkeypatch):
    monkeypatch.setattr(jobs, "RECORD_SECONDS", 0.3)
    trickle = (time.sleep(0.02) or b"x" for _ in itertools.count())
    assert "limit of 0.3 seconds" in site.outcome(site.answer("/slow.pdf", 200, trickle)).problem


def test_a_busy_host_is_left_alone_for_as_long_as_it_asks(site):
    site.add(site.answer("/a.pdf", 429, **{"Retry-After": "7200"}))
    later = site.outcome(site.pdf())
    assert (site.asked, later.failures) == (["/a.pdf"], 0)
    assert later.due_at > timezone.now() + timedelta(minutes=119)


def test_a_bad_file_costs_only_itself(site):
    site.add(site.server.publish("/broken.pdf", b"%PDF-1.4 \0", "application/pdf"))
    site.add(site.server.publish("/scan.pdf", pdf(""), "application/pdf"))
    site.add(site.server.publish("/photo.pdf", b"GIF89a", "image/gif"))
    site.add(f"{site.server.url.rpartition(':')[0]}:port/a.pdf")
    assert site.outcome(site.pdf()).status == READ
    problems = Document.objects.filter(status=FAILED).order_by("pk").values_list("problem", flat=True)
    reasons = ["cannot be read", "may be a scan", "image/gif", "not a web address"]
    assert [reason in problem for reason, problem in zip(reasons, problems, strict=True)] == [True] * 4


def test_a_crash_of_ours_does_not_block_the_queue(site, monkeypatch):
    monkeypatch.setattr(finding, "extract", None)
    assert "Unexpected error" in site.outcome(site.pdf()).problem


def test_a_failure_that_may_pass_is_tried_again_ever_later(site):
    pauses = [waits(site.outcome(site.answer("/a.pdf", 500)))]
    for _ in range(5):
        Document.objects.update(due_at=timezone.now())
        site.fetch()
        pauses.append(waits(Document.objects.get()))
    assert [pause / timedelta(hours=1) for pause in pauses] == [1, 4, 16, 64, 256, 720]


@given(st.text() | st.from_regex(r"(https?:|javascript:)?/{0,3}[\[\]a:@%. é]{0,12}(/.{0,8})?", fullmatch=True))
def test_any_link_becomes_a_web_address_or_nothing(link):
    url = fetching.absolute("https://example.org/item/1", link)
    assert url is None or (url.startswith(("http://", "https://")) and url.isprintable() and " " not in url)
