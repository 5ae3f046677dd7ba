"""The OAI-PMH client: Sickle with a strict parser, retries, and other ways of asking."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from sickle import Sickle

from harvest.oai.addresses import AddressRule
from harvest.oai.failures import (
    BrokenCompression,
    BrokenReply,
    Busy,
    Failure,
    Interrupted,
    ProtocolError,
    Refused,
    Unavailable,
    Unreachable,
)
from harvest.oai.items import Item
from harvest.oai.response import Response
from harvest.oai.room import Room
from harvest.oai.transport import Limits, Reply, Transport, retry_after

ARGUMENTS = {"verb", "identifier", "metadataPrefix", "from", "until", "set", "resumptionToken"}
# A longer wait is left to the job queue, which holds no thread for it.
LONGEST_WAIT = 120
# Without Retry-After, a busy repository is left alone for this many first back-offs: a minute by default.
UNTOLD_WAIT = 12
LIMITS = Limits()

_room = Room(4_000_000)


class Quirk(StrEnum):
    """A way of asking that the protocol does not require, but that this repository needs."""

    POST = "POST instead of GET"
    UNCOMPRESSED = "no compression"
    DAY_DATES = "dates without a time"
    NO_DATES = "no dates"
    PREFIX_WITH_TOKEN = "metadataPrefix beside the token"


class Client(Sickle):
    """Use it in a `with` block, from one thread. Every request raises a `Failure` or returns a sound answer."""

    def __init__(
        self,
        base_url: str,
        *,
        rule: AddressRule = AddressRule(),  # noqa: B008 (it is frozen)
        headers: dict[str, str] | None = None,
        verify_tls: bool = True,
        retry_seconds: float = 5,
        attempts: int = 4,
        longest_wait: float = LONGEST_WAIT,
        pause: float = 0,
        quirks: Iterable[str] = (),
        limits: Limits | None = None,
    ) -> None:
        super().__init__(base_url)
        self.headers = headers or {}
        self.retry_seconds, self.attempts, self.pause = retry_seconds, attempts, pause
        self.longest_wait = longest_wait
        self.quirks = {quirk for quirk in Quirk if quirk in quirks}
        self.requests = 0
        self.repairs: Counter[str] = Counter()
        self._transport = Transport(rule, limits or LIMITS, verify_tls)
        self._interrupted = threading.Event()
        self._rested_at = 0.0
        self._give_back: Callable[[], None] = _nothing

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.hand_over()()
        self._transport.close()

    def interrupt(self) -> None:
        """From any thread: the request or wait in progress, and all later ones, raise Interrupted."""
        self._interrupted.set()
        self._transport.interrupt()

    def hand_over(self) -> Callable[[], None]:
        """Whoever keeps the last answer past the next request calls the result when done with it."""
        give_back, self._give_back = self._give_back, _nothing
        return give_back

    def harvest(self, **arguments: str) -> Response:
        """Sends exactly these arguments, again if need be."""
        failed = told = 0
        while True:
            try:
                return self._once(arguments)
            except Busy as busy:
                wait = self.retry_seconds * UNTOLD_WAIT if busy.seconds is None else busy.seconds
                told += 1
                if told >= (self.attempts if busy.seconds is None else 3 * self.attempts) or wait > self.longest_wait:
                    raise
                self.repairs["waited as asked"] += 1
                self._wait(max(wait, self.retry_seconds / 5))
            except (BrokenReply, Unreachable) as failure:
                failed += 1
                if failed >= self.attempts or (isinstance(failure, BrokenReply) and not failure.may_pass):
                    raise
                self.repairs["request sent again"] += 1
                self._wait(self.retry_seconds * 2 ** (failed - 1))

    def ask(self, verb: str, arguments: dict[str, str] | None = None) -> Response:
        """Like `harvest`, but tries the quirks that fit a failure, and keeps one that works.

        With a token, pass the list's metadataPrefix too: it is sent only where it is needed.
        """
        arguments = {"verb": verb} | {name: value for name, value in (arguments or {}).items() if value}
        try:
            return self.harvest(**self._phrased(arguments))
        except (BrokenReply, ProtocolError) as failure:
            for quirk in _worth_trying(failure, arguments):
                if quirk not in self.quirks and (response := self._try(quirk, arguments)):
                    return response
            raise

    def get_record(self, identifier: str, prefix: str) -> Item | None:
        """None if the repository says that it has no such record in that format."""
        try:
            items = self.ask("GetRecord", {"identifier": identifier, "metadataPrefix": prefix}).items
        except ProtocolError as error:
            if error.code in ("idDoesNotExist", "cannotDisseminateFormat"):
                return None
            raise
        except (Refused, Busy) as failure:
            if isinstance(failure, Busy) and failure.seconds:
                raise
            self.ask("Identify")  # if that is answered, the trouble is with this record alone
            raise BrokenReply(failure.problem) from None
        if not items or items[0].identifier != identifier:
            raise BrokenReply(f"GetRecord did not answer with the record {identifier}.")
        return items[0]

    def _try(self, quirk: Quirk, arguments: dict[str, str]) -> Response | None:
        self.quirks.add(quirk)
        try:
            return self.harvest(**self._phrased(arguments))
        except (Failure, Interrupted) as failure:
            if isinstance(failure, ProtocolError) and failure.code in ("noRecordsMatch", "idDoesNotExist"):
                raise  # an answer, so the quirk works
            self.quirks.remove(quirk)
            if isinstance(failure, Unavailable | Interrupted):
                raise
            return None

    def _phrased(self, arguments: dict[str, str]) -> dict[str, str]:
        phrased = dict(arguments)
        if "resumptionToken" in phrased and Quirk.PREFIX_WITH_TOKEN not in self.quirks:
            phrased.pop("metadataPrefix", None)
        for name in phrased.keys() & {"from", "until"}:
            if Quirk.NO_DATES in self.quirks:
                del phrased[name]
            elif Quirk.DAY_DATES in self.quirks:
                phrased[name] = phrased[name][:10]
        return phrased

    def _once(self, arguments: dict[str, str]) -> Response:
        self.hand_over()()
        self._wait(self._rested_at - time.monotonic())
        url = request_url(self.endpoint, arguments)
        encodings = "identity" if Quirk.UNCOMPRESSED in self.quirks else "gzip, deflate, identity"
        headers = self.headers | {"Accept-Encoding": encodings}
        reply, body = None, b""
        self.requests += 1
        try:
            if Quirk.POST in self.quirks:
                headers["Content-Type"] = "application/x-www-form-urlencoded"
                form = urlencode(arguments, quote_via=quote).encode()
                reply = self._transport.send(request_url(self.endpoint, {}), headers, form)
            else:
                reply = self._transport.send(url, headers)
            with reply.body:
                self._give_back = _room.take(reply.size)
                body = reply.body.read()
            _check_status(reply)
            response = Response(body, arguments, reply.status)
        except Failure as failure:
            self.hand_over()()
            failure.request = url
            failure.reply = _excerpt(reply, body) if reply else ""
            raise
        finally:
            self._rested_at = time.monotonic() + self.pause
        self.repairs.update(response.repairs)
        return response

    def _wait(self, seconds: float) -> None:
        if seconds > 0 and self._interrupted.wait(seconds):
            raise Interrupted


def request_url(base_url: str, arguments: dict[str, str]) -> str:
    """The base URL keeps a query of its own, but not OAI-PMH arguments that were pasted with it."""
    parts = urlsplit(base_url)
    own = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] not in ARGUMENTS]
    return parts._replace(query=urlencode([*own, *arguments.items()], quote_via=quote), fragment="").geturl()


def _worth_trying(failure: Failure, arguments: dict[str, str]) -> Iterator[Quirk]:
    status = failure.status if isinstance(failure, BrokenReply) else 0
    if isinstance(failure, BrokenCompression):
        yield Quirk.UNCOMPRESSED
    if status in (405, 414):
        yield Quirk.POST
    if status in (400, 422) or (
        isinstance(failure, ProtocolError) and failure.code in ("badArgument", "badGranularity")
    ):
        if "resumptionToken" in arguments:
            yield Quirk.PREFIX_WITH_TOKEN
        if "T" in arguments.get("from", "") + arguments.get("until", ""):
            yield Quirk.DAY_DATES
        if "from" in arguments and "until" not in arguments:
            yield Quirk.NO_DATES


def _check_status(reply: Reply) -> None:
    if reply.status in (429, 503):
        raise Busy(reply.status, retry_after(reply))
    if reply.status in (401, 403):
        raise Refused(
            f"The repository refuses us (HTTP {reply.status}).",
            "Ask its manager to let this portal's address harvest. We make no attempt to get around a refusal.",
        )


def _excerpt(reply: Reply, body: bytes) -> str:
    shown = body if len(body) <= 2000 else b"%b\n[...]\n%b" % (body[:1500], body[-500:])
    text = f"HTTP {reply.status}, {reply.headers.get('Content-Type', 'no type')}, {reply.size:,} bytes\n\n"
    return (text + shown.decode(errors="replace")).replace("\0", "")


def _nothing() -> None:
    pass
