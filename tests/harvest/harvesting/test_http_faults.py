import gzip
import ssl
import threading
import time
from datetime import timedelta
from email.utils import formatdate

import pytest
import trustme
from django.utils import timezone

from harvest.forms import RepositoryForm
from harvest.oai.client import Client
from harvest.oai.transport import Limits
from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import Reply, SampleServer
from tests.harvest.source import Source, is_list, offset


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(Client, "_wait", lambda self, seconds: seconds > 0 and asked.append(seconds))
    return asked


def limit(monkeypatch, **limits):
    monkeypatch.setattr("harvest.oai.client.LIMITS", Limits(**limits))


@pytest.mark.parametrize("status", [429, 503])
def test_f09_we_wait_as_told(source, waits, status):
    source.fill(5).fail(1, Reply(b"", status, {"Retry-After": "7"}))

    source.assert_mirrored(source.harvest())
    assert waits == [7]


def test_f09_retry_after_may_be_a_date(source, waits):
    source.fill(5).fail(1, Reply(b"", 503, {"Retry-After": formatdate(time.time() + 60, usegmt=True)}))

    source.assert_mirrored(source.harvest())
    assert 45 < waits[0] <= 60


def test_f09_untold_we_wait_a_minute(source, waits, settings):
    settings.RETRY_SECONDS = 5
    source.fill(5).fail(1, Reply(b"", 503))

    source.assert_mirrored(source.harvest())
    assert waits == [60]


def test_f09_a_long_wait_puts_the_job_off_even_for_an_operator(source):
    source.fill(25).fail(1, Reply(b"", 503, {"Retry-After": "3600"}), when=lambda request: offset(request) == 10)

    job = source.harvest()

    assert (job.status, len(source.held)) == ("assigned", 10)
    assert job.not_before > timezone.now() + timedelta(minutes=59)
    assert source.harvest().pk == job.pk
    assert source.sweep().not_before == job.not_before
    assert source.requests == []


def test_f10_sporadic_errors_are_resent_with_growing_waits(source, waits, settings):
    settings.RETRY_SECONDS = 5
    source.fill(25).fail(3, Reply(b"Bad gateway", 502), when=lambda request: offset(request) == 10)

    source.assert_mirrored(source.harvest())
    assert waits == [5, 10, 20]


def test_f10_a_reset_is_resent(source):
    def resets(request, _):
        if len(source.requests) == 2:
            raise ConnectionResetError

    source.fill(25).register()
    source.misbehave(resets)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs == {"request sent again": 1}


def test_f11_a_silent_connection_is_given_up(source, monkeypatch):
    source.fill(5).register()
    limit(monkeypatch, silence_seconds=0.5)
    source.misbehave(lambda *_: time.sleep(2) if len(source.requests) == 1 else None)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs["request sent again"]


def test_f11_a_reply_that_trickles_meets_the_deadline(source, monkeypatch):
    source.fill(5).register()
    limit(monkeypatch, reply_seconds=0.1)
    source.misbehave(lambda *_: Reply(time.sleep(0.02) or b" " for _ in range(500)))

    job = source.harvest()

    assert job.outcome == "incomplete"
    assert "limit of 0.1 seconds" in job.problem


def test_f11_each_reply_has_a_deadline_of_its_own(source, monkeypatch):
    source.fill(45).register()
    limit(monkeypatch, reply_seconds=1)
    source.misbehave(lambda *_: time.sleep(0.25))
    others = set(threading.enumerate())

    job = source.harvest()

    source.assert_mirrored(job)
    assert not job.repairs
    for thread in set(threading.enumerate()) - others:
        if thread.name == "deadline":
            thread.join(5)
            assert not thread.is_alive()


@pytest.mark.parametrize("status", [400, 404, 422])
def test_f12_no_records_match_is_an_empty_list_whatever_the_status(source, status):
    source.fill(5).harvest()
    source.misbehave(lambda _, body: Reply(body, status) if b"noRecordsMatch" in body else None)

    source.assert_mirrored(source.harvest())
    assert len(source.requests) == 1


def test_f13_a_web_page_is_not_an_empty_list(source):
    source.fill(5).harvest()
    source.misbehave(lambda *_: b"<!DOCTYPE html><html><title>Are you human?</title><body><p></html>")

    job = source.sweep()

    assert (job.outcome, len(source.held)) == ("incomplete", 5)
    assert "Are you human?" in job.problem
    assert "verb=ListRecords" in job.request
    assert job.reply.startswith("HTTP 200")


def test_f13_a_refusal_stops_us_at_once(source):
    source.fill(5).fail(99, Reply(b"Forbidden", 403))

    job = source.harvest()

    assert (job.outcome, len(source.requests)) == ("incomplete", 1)
    assert "manager" in job.advice


@pytest.mark.parametrize("keeps_query", [True, False])
def test_f14_redirects_are_followed_with_get(source, keeps_query):
    def moved(request, _):
        if request.path.startswith("/oai"):
            return Reply(b"", 301, {"Location": "/new" + request.path[4:] * keeps_query})
        return None

    source.fill(25).misbehave(moved)

    source.assert_mirrored(source.harvest())
    assert {request.method for request in source.requests} == {"GET"}


def test_f14_a_redirect_to_another_private_port_is_refused(source):
    source.fill(5).register()
    with SampleServer(SampleRepository()) as server:
        other = Source(server)
        source.fail(99, Reply(b"", 302, {"Location": server.url}))

        job = source.harvest()

    assert other.requests == []
    assert "private address" in job.problem


def test_f14_a_host_that_has_turned_private_is_refused(source):
    repository = source.fill(5).repository
    repository.is_private = False
    repository.save()

    assert "private address" in source.harvest().problem
    assert source.requests == []


@pytest.mark.parametrize(("location", "problem"), [("/oai", "more than 5 times"), ("gopher:x", "not a web address")])
def test_f14_redirects_that_lead_nowhere_fail(source, location, problem):
    source.register()
    source.misbehave(lambda *_: Reply(b"", 302, {"Location": location}))

    assert problem in source.harvest().problem


def test_f15_the_configured_url_and_its_query_are_kept(source):
    source.provider.base_url = "http://elsewhere.invalid/oai"
    source.fill(25).register(base_url=f"{source.server.url}?journal=a%20b&verb=Identify")

    source.assert_mirrored(source.harvest())
    assert source.repository.base_url == f"{source.server.url}?journal=a%20b"
    assert all(request.arguments["journal"] == "a b" for request in source.requests)


@pytest.mark.filterwarnings("ignore::urllib3.exceptions.InsecureRequestWarning")
def test_f16_an_untrusted_certificate_needs_an_explicit_override(transactional_db):
    server, context = SampleServer(SampleRepository()), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    with server:
        source = Source(server).fill(5)

        assert "certificate of 127.0.0.1 is not trusted" in RepositoryForm.of({"base_url": server.url}).problems()[0]
        source.register(verify_tls=False)
        source.assert_mirrored(source.harvest())


def test_we_say_who_we_are_and_accept_compression(source, settings):
    settings.CONTACT_EMAIL = "portal@example.org"
    source.fill(25).misbehave(lambda _, body: Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"}))

    source.assert_mirrored(source.harvest())
    headers = source.requests[0].headers
    assert headers["User-Agent"].startswith("SP-Portal/")
    assert (headers["From"], headers["Accept-Encoding"]) == ("portal@example.org", "gzip, deflate, identity")


def test_the_size_limit_applies_after_decompression(source, monkeypatch):
    source.register()
    limit(monkeypatch, reply_bytes=1_000_000)
    bomb = Reply(gzip.compress(b" " * 5_000_000), headers={"Content-Encoding": "gzip"})
    source.misbehave(lambda *_: bomb)

    assert "limit of 1,000,000 bytes" in source.harvest().problem


def test_the_pause_between_requests_is_kept(source, waits):
    source.fill(25).register(request_pause="30")
    waits.clear()

    source.harvest()

    assert len(waits) == 2
    assert min(waits) > 20


QUIRKS = {
    "POST instead of GET": lambda source, request, _: Reply(b"", 405) if request.method == "GET" else None,
    "no compression": lambda source, request, body: (
        Reply(body, headers={"Content-Encoding": "gzip"}) if "gzip" in request.headers["Accept-Encoding"] else None
    ),
    "dates without a time": lambda source, request, _: (
        source.error("badArgument") if "T" in request.arguments.get("from", "") else None
    ),
    "no dates": lambda source, request, _: source.error("badArgument") if "from" in request.arguments else None,
    "metadataPrefix beside the token": lambda source, request, _: (
        source.error("badArgument") if is_list(request) and "metadataPrefix" not in request.arguments else None
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_another_way_of_asking_is_found_and_remembered(source, quirk):
    source.fill(1).harvest()
    for number in range(25):
        source.put(number)
    source.misbehave(lambda request, body: QUIRKS[quirk](source, request, body))

    source.assert_mirrored(source.harvest())
    assert source.repository.quirks == [quirk]
    source.harvest()
    assert len(source.requests) == 3


def test_a_session_cookie_is_sent_back(source):
    greeting = Reply(b"", 302, {"Location": "/oai", "Set-Cookie": "session=1"})
    source.fill(25).misbehave(lambda request, _: None if request.headers["Cookie"] == "session=1" else greeting)

    source.assert_mirrored(source.harvest())


def test_a_nul_in_an_error_page_is_reported_like_any_other(source):
    source.register()
    source.misbehave(lambda *_: b"<html><title>Do\0wn</title>\0")

    assert "(“Down”)" in source.harvest().problem
