"""Fetches an address as a crawler should: by robots.txt (RFC 9309) and the address rule, at every hop."""

import threading
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache
from string import punctuation
from urllib.parse import quote, urldefrag, urljoin

from django.utils import timezone
from protego import Protego
from requests.utils import requote_uri

from harvest.harvesting.clients import request_headers
from harvest.jobs.lease import Lease
from harvest.metadata.links import web_address
from harvest.models import Repository
from harvest.oai.addresses import AddressRule, endpoint_of, host_and_port
from harvest.oai.failures import BrokenReply, Failure, Unreachable
from harvest.oai.transport import MAX_REDIRECTS, REDIRECTS, Limits, Reply, Transport, retry_after
from search.fulltext.models import Host
from search.fulltext.problems import Busy, NoText
from search.fulltext.turns import LONGEST_PAUSE, leave_alone, turn

AGENT = "SP-Portal"
LIMITS = Limits(silence_seconds=30, reply_seconds=120, reply_bytes=50_000_000)
PAUSE_SECONDS = 1.0
BUSY_SECONDS, LONGEST_BUSY = 300, 86_400
ROBOTS_BYTES = 500 * 1024
ROBOTS_LAST, ROBOTS_RETRY = timedelta(hours=24), timedelta(minutes=30)

_rules = lru_cache(maxsize=8)(Protego.parse)


class Fetcher:
    """For one record of `repository`. Any thread may `interrupt` it."""

    def __init__(self, lease: Lease, repository: Repository) -> None:
        self.stop = threading.Event()
        self._lease, self._repository = lease, repository
        rule = AddressRule(repository.base_url if repository.is_private else None)
        # Staff may waive the certificate of the repository's own host, and of no other.
        self._own, self._other = Transport(rule, LIMITS, repository.verify_tls), Transport(rule, LIMITS)

    def get(self, url: str) -> Reply:
        """A successful reply, whose body the caller closes. Raises NoText, Wait or Interrupted."""
        reply = _followed(url, lambda hop: self._send(hop, self._permitted(hop)))
        if reply.status != 200:
            reply.body.close()
            raise NoText(
                f"The server answered HTTP {reply.status}.", may_pass=reply.status >= 500 or reply.status == 408
            )
        return reply

    def interrupt(self) -> None:
        self.stop.set()
        self._own.interrupt()
        self._other.interrupt()

    def close(self) -> None:
        self._own.close()
        self._other.close()

    def _send(self, url: str, delay: float = 0) -> Reply:
        is_own = host_and_port(url)[0] == host_and_port(self._repository.base_url)[0]
        pause = max(PAUSE_SECONDS, delay, self._repository.request_pause if is_own else 0)
        headers = request_headers() | {"Accept": "application/pdf, text/html;q=0.9, */*;q=0.5"}
        with turn(self._lease, endpoint_of(url), pause, self.stop):
            try:
                reply = (self._own if is_own else self._other).send(url, headers, follow=False)
            except Failure as failure:
                may_pass = failure.may_pass if isinstance(failure, BrokenReply) else isinstance(failure, Unreachable)
                raise NoText(failure.problem, may_pass=may_pass) from None
            if reply.status in (429, 503):
                reply.body.close()
                raise Busy(min(retry_after(reply) or BUSY_SECONDS, LONGEST_BUSY), reply.status)
        return reply

    def _permitted(self, url: str) -> float:
        """The crawl delay, if robots.txt allows the address."""
        host = Host.objects.filter(pk=endpoint_of(url), robots_until__gt=timezone.now()).first() or self._ask_robots(
            url
        )
        if host.robots_problem:
            raise NoText(f"robots.txt cannot be read, so nothing may be fetched. {host.robots_problem}", may_pass=True)
        rules = _rules(host.robots)
        if not rules.can_fetch(url, AGENT):
            raise NoText(f"The robots.txt of {host} does not allow it.")
        if (delay := rules.crawl_delay(AGENT) or 0) > LONGEST_PAUSE:
            raise NoText(f"The robots.txt of {host} asks for a crawl delay above our limit of {LONGEST_PAUSE} seconds.")
        return delay

    def _ask_robots(self, url: str) -> Host:
        robots = problem = ""
        try:
            reply = _followed(urljoin(url, "/robots.txt"), self._send)
        except NoText as error:
            if not error.may_pass:  # such as the address rule, which is not the same for every repository
                raise
            problem = str(error)
        else:
            with reply.body:
                if reply.status >= 500:
                    problem = f"The server answered HTTP {reply.status}."
                elif reply.status < 300:  # any other answer means that there are no rules
                    robots = reply.body.read(ROBOTS_BYTES).decode("utf-8-sig", "replace").replace("\0", "")
        until = timezone.now() + (ROBOTS_RETRY if problem else ROBOTS_LAST)
        with self._lease.commit():
            Host.objects.filter(not_before__lt=timezone.now() - ROBOTS_LAST).delete()  # their rules have expired too
            if delay := _rules(robots).crawl_delay(AGENT):
                leave_alone(endpoint_of(url), max(PAUSE_SECONDS, min(delay, LONGEST_PAUSE)))
            learned = {"robots": robots, "robots_problem": problem, "robots_until": until}
            return Host.objects.update_or_create(pk=endpoint_of(url), defaults=learned)[0]


def absolute(base: str, link: str) -> str | None:
    """The web address that a link leads to, if it is one."""
    try:
        url = web_address(requote_uri(urldefrag(urljoin(base, link.strip())).url))
        return url if url and len(endpoint_of(url)) < 300 else None
    except ValueError:
        return None


def _followed(url: str, send: Callable[[str], Reply]) -> Reply:
    link = url
    for _ in range(MAX_REDIRECTS + 1):
        if not (target := absolute(url, link)):
            raise NoText(f"{link[:200]!r} is not a web address.")
        reply = send(url := target)
        if reply.status not in REDIRECTS or "Location" not in reply.headers:
            return reply
        reply.body.close()
        # Headers are read as Latin-1, and servers write file names in them as they are.
        link = quote(reply.headers["Location"], safe=punctuation, encoding="latin-1")
    raise NoText(f"The request was redirected more than {MAX_REDIRECTS} times.")
