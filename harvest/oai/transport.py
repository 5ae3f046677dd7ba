"""HTTP with the address rule, caps on size and time, and one request at a time for each host and port."""

import math
import socket
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache, partial
from http.cookiejar import CookieJar
from ssl import SSLCertVerificationError, SSLContext
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import urljoin, urlsplit
from urllib.request import Request

import urllib3
from urllib3 import exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import create_urllib3_context
from urllib3.util.connection import create_connection

from harvest.oai.addresses import AddressRule, endpoint_of, resolve
from harvest.oai.failures import BrokenCompression, BrokenReply, Interrupted, Unavailable, Unreachable

MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
# A longer body waits on disk until there is room to parse it.
SPOOL_BYTES = 512 * 1024

_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class Limits:
    connect_seconds: float = 15
    silence_seconds: float = 180
    reply_seconds: float = 600
    reply_bytes: int = 64_000_000  # after decompression


@dataclass
class Reply:
    url: str
    status: int
    headers: urllib3.HTTPHeaderDict
    size: int
    body: IO[bytes]


class Transport:
    """For one thread at a time, except that any thread may `interrupt` it."""

    def __init__(self, rule: AddressRule, limits: Limits, verify_tls: bool = True) -> None:
        self.rule, self.limits = rule, limits
        self._verify_tls = verify_tls
        self._socket: socket.socket | None = None
        self._is_late = self._is_interrupted = False
        self._deadline = math.inf
        self._closed: threading.Event | None = None  # while a thread watches the deadline
        self._cookies = CookieJar()  # some providers keep a list's state in a session
        self._pools = urllib3.PoolManager(
            num_pools=4,
            retries=False,
            timeout=urllib3.Timeout(connect=limits.connect_seconds, read=limits.silence_seconds),
        )
        pools: dict[str, Any] = {"http": partial(_Pool, transport=self), "https": self._tls_pool}
        self._pools.pool_classes_by_scheme = pools

    def send(self, url: str, headers: dict[str, str], body: bytes | None = None, *, follow: bool = True) -> Reply:
        """A GET, or a POST if there is a `body`."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._exchange(url, headers, body)
            if not (follow and reply.status in REDIRECTS and "Location" in reply.headers):
                return reply
            reply.body.close()
            url = _redirected(url, reply.headers["Location"])
        raise BrokenReply(f"The request was redirected more than {MAX_REDIRECTS} times.", may_pass=False)

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._hang_up()

    def close(self) -> None:
        self._pools.clear()
        if self._closed:
            self._closed.set()
            self._closed = None

    def _exchange(self, url: str, headers: dict[str, str], body: bytes | None) -> Reply:
        if not self._closed:  # one thread for all requests, since starting one holds a request up
            self._closed = threading.Event()
            threading.Thread(target=self._watch, args=(self._closed,), name="deadline", daemon=True).start()
        try:
            with _turns[endpoint_of(url)]:
                self._is_late = False
                self._check()
                self._deadline = time.monotonic() + self.limits.reply_seconds
                return self._read(url, self._open(url, headers, body))
        except (exceptions.HTTPError, ValueError) as error:
            self._check()
            raise _explained(error, url, self.limits) from None
        finally:
            self._deadline, self._socket = math.inf, None

    def _open(self, url: str, headers: dict[str, str], body: bytes | None) -> urllib3.BaseHTTPResponse:
        if self._cookies:
            self._cookies.add_cookie_header(request := Request(url, headers=headers))
            headers = dict(request.header_items())
        method = "GET" if body is None else "POST"
        response = self._pools.urlopen(method, url, redirect=False, headers=headers, body=body, preload_content=False)
        if "Set-Cookie" in response.headers:
            self._cookies.extract_cookies(response, Request(url))  # type: ignore[arg-type]
        return response

    def _read(self, url: str, response: urllib3.BaseHTTPResponse) -> Reply:
        body = SpooledTemporaryFile(SPOOL_BYTES)  # noqa: SIM115
        try:
            self._check_size(getattr(response, "length_remaining", None) or 0)
            while piece := response.read(SPOOL_BYTES):
                body.write(piece)
                self._check_size(body.tell())
            self._check()
        except BaseException:
            body.close()
            response.close()
            raise
        finally:
            response.release_conn()
        size = body.tell()
        body.seek(0)
        return Reply(url, response.status, response.headers, size, body)

    def _check_size(self, size: int) -> None:
        if size > self.limits.reply_bytes:
            problem = f"The reply is larger than the limit of {self.limits.reply_bytes:,} bytes."
            raise BrokenReply(problem, "Ask the repository's manager for smaller pages.", may_pass=False)

    def _check(self) -> None:
        if self._is_interrupted:
            raise Interrupted
        if self._is_late:
            raise BrokenReply(f"The reply took more than the limit of {self.limits.reply_seconds:g} seconds.")

    def _watch(self, closed: threading.Event) -> None:
        """Timeouts are for each read, so a server that trickles its reply needs a deadline of its own."""
        while not closed.wait(min(self._deadline - time.monotonic(), self.limits.reply_seconds)):
            if time.monotonic() >= self._deadline:
                self._deadline, self._is_late = math.inf, True
                self._hang_up()

    def _hang_up(self) -> None:
        if connected := self._socket:
            with suppress(OSError):
                connected.shutdown(socket.SHUT_RDWR)

    def _tls_pool(self, host: str, port: int, **options: Any) -> urllib3.HTTPSConnectionPool:
        options |= {"ssl_context": _trusting_context()} if self._verify_tls else {"cert_reqs": "CERT_NONE"}
        return _TLSPool(host, port, transport=self, **options)


def retry_after(reply: Reply) -> float | None:
    value = reply.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value[:12])
    try:
        # By the server's own clock, which may not be ours.
        now = parsedate_to_datetime(reply.headers["Date"]) if "Date" in reply.headers else datetime.now(UTC)
        return max(0, (parsedate_to_datetime(value) - now).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return None


@cache
def _trusting_context() -> SSLContext:
    """Shared, since loading the system's certificates takes longer than a request."""
    context = create_urllib3_context()
    context.load_default_certs()
    return context


class _Connection(HTTPConnection):
    def __init__(self, *args: Any, transport: Transport, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.transport = transport

    def _new_conn(self) -> socket.socket:
        # We connect to the very address that we checked, so a second DNS answer cannot slip another in.
        host, limit = self.host.strip("[]"), self.transport.limits.connect_seconds
        try:
            addresses = resolve(host, self.port)
        except OSError:
            raise Unreachable(f"The host name {host} was not found.", "Check the base URL.") from None
        allowed = [address for address in addresses if self.transport.rule.allows(host, self.port, address)]
        if not allowed:
            raise Unavailable(
                f"{host}:{self.port} is a private address, which we may not ask.",
                "If the repository has moved there, enter the new base URL in the admin.",
            )
        give_up = time.monotonic() + 3 * limit
        for address in allowed:
            try:
                return create_connection((address, self.port), limit, socket_options=self.socket_options)
            except OSError as error:
                reason = error.strerror or "timed out"
            if time.monotonic() > give_up:
                break
        raise Unreachable(f"No connection to {host}:{self.port}: {reason}.", "Check that the repository is up.")

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        self.transport._socket = self.sock
        self.transport._check()
        return super().getresponse()


class _TLSConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _TLSPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _TLSConnection


def _redirected(url: str, location: str) -> str:
    try:
        target = urlsplit(urljoin(url, location))
    except ValueError:
        target = urlsplit("")
    if target.scheme not in ("http", "https"):
        raise BrokenReply(f"The request was redirected to {location[:200]!r}, not a web address.", may_pass=False)
    # A rule that moves the whole site often forgets the arguments.
    return target._replace(query=target.query or urlsplit(url).query).geturl()


def _explained(error: Exception, url: str, limits: Limits) -> Exception:
    if isinstance(error, exceptions.SSLError) and isinstance(error.args[0], SSLCertVerificationError):
        return Unavailable(
            f"The TLS certificate of {urlsplit(url).hostname} is not trusted: {error.args[0].verify_message}.",
            "Ask the repository's manager to mend it, or switch verification off for this repository.",
        )
    if isinstance(error, exceptions.SSLError):
        return BrokenReply(f"The TLS connection failed: {error}.")
    if isinstance(error, exceptions.DecodeError):
        return BrokenCompression("The reply is not compressed in the way it says.", may_pass=False)
    if isinstance(error, exceptions.TimeoutError):
        return BrokenReply(f"The repository was silent for {limits.silence_seconds:g} seconds.")
    if isinstance(error, ValueError):
        return BrokenReply(f"{url[:200]!r} is not a valid address.", may_pass=False)
    return BrokenReply(f"The connection broke before the reply was complete: {error.args[-1]!r:.200}.")
