"""Gets every record of one list out of an unreliable repository, or says that it could not.

A list starts as one query. When a query breaks, or ends with fewer records than were promised, it is
replaced: by itself from the start, by ListIdentifiers with a GetRecord for each record not yet had, or
by smaller ranges of dates. All state is in `ListState`, so a list goes on from any batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from msgspec import Struct

from harvest.oai import ranges
from harvest.oai.client import Client, Quirk
from harvest.oai.datestamps import format_datestamp, parse_datestamp
from harvest.oai.failures import BrokenReply, Failure, ProtocolError
from harvest.oai.items import Item
from harvest.oai.seen import Seen, key_of

RECORDS, IDENTIFIERS = "ListRecords", "ListIdentifiers"
MAX_RESTARTS = 2
MAX_LISTINGS = 5  # of one range that keeps coming back short and different
MAX_EMPTY_PAGES = 1000
MAX_REPEATED_PAGES = 20
MAX_FAILURES_IN_A_ROW = 8
MAX_GAPS = 5
SINGLES_BEFORE_SPLITTING = 500
DATESTAMP_SAMPLE = 32


class Query(Struct, omit_defaults=True):
    start: str = ""
    until: str = ""
    verb: str = RECORDS
    # What earlier queries for this range showed.
    broken: list[str] = []
    restarts: int = 0
    listings: int = 0
    fingerprint: str = ""
    datestamps: list[str] = []
    # Where this one stands.
    is_probe: bool = False  # for records that a cap on the whole range may hide
    token: str = ""
    expected: int = 0
    received: int = 0
    new: int = 0
    singles: int = 0
    empty_pages: int = 0
    repeated_pages: int = 0

    def again(self, verb: str) -> "Query":
        history = self.broken, self.restarts, self.listings, self.fingerprint, self.datestamps
        return Query(self.start, self.until, verb, *history)


class Gap(Struct):
    """Why a list is incomplete."""

    problem: str
    advice: str
    request: str = ""
    reply: str = ""

    @classmethod
    def of(cls, failure: Failure) -> "Gap":
        return cls(failure.problem, failure.advice, failure.request, failure.reply)


class ListState(Struct, omit_defaults=True):
    set_spec: str
    start: str
    queries: list[Query]
    serial: int = 1  # of the query in progress
    began: str = ""  # the next watermark
    expected: int = 0
    listed_twice: int = -1  # how many records two listings of the whole agreed on
    count_is_wrong: bool = False
    failures_in_a_row: int = 0
    gaps: list[Gap] = []


@dataclass
class Batch:
    """To be stored in one transaction with the list's state as it is when the batch is yielded."""

    serial: int = 0  # of the query that `keys` count for
    keys: list[int] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by identifier
    is_new: bool = False  # no earlier batch of this harvest named any of its records


def fetch(client: Client, identifier: str, prefix: str) -> Batch:
    """One record that a list has named, or why it cannot be had."""
    try:
        if item := client.get_record(identifier, prefix):
            return Batch(items=[item])
        return Batch(failures={identifier: "It is listed, but GetRecord says that it does not exist."})
    except (BrokenReply, ProtocolError) as failure:
        return Batch(failures={identifier: failure.problem})


@dataclass
class Listing:
    client: Client
    prefix: str
    with_time: bool
    state: ListState
    had: Seen  # from any list of this harvest
    listed: Seen  # by this list
    current: Seen  # by the query in progress

    def batches(self) -> Iterator[Batch]:
        """Raises what no remedy can help, with the state still good for another try."""
        state = self.state
        while state.queries:
            query = state.queries[0]
            try:
                yield from self._next_page(query)
            except (BrokenReply, ProtocolError) as failure:
                self._remedy(query, failure)
                yield Batch()

    def _next_page(self, query: Query) -> Iterator[Batch]:
        state, asked_at = self.state, datetime.now(UTC)
        if query.token:
            arguments = {"resumptionToken": query.token}
        else:
            arguments = {"set": state.set_spec, "from": query.start, "until": query.until}
        try:
            response = self.client.ask(query.verb, {"metadataPrefix": self.prefix} | arguments)
        except ProtocolError as error:
            if error.code != "noRecordsMatch":
                raise
            self._note_beginning(error.response_date, asked_at)
            self._judge(query, ended_oddly=bool(query.token))
            yield Batch()
            return
        self._note_beginning(response.date, asked_at)
        items, token, size = response.items, response.token, response.complete_list_size
        del response  # the headers' tree need not be kept through a page of GetRecords
        keys = [key_of(item.identifier, item.is_deleted) for item in items]
        batch = Batch(state.serial, keys, items)
        if query.verb == IDENTIFIERS:
            yield from self._fetch_singly(query, items)
            batch.items = [item for item in items if item.is_deleted or not item.identifier]
        self._count(query, items, keys, size)
        batch.is_new = self.had.add(keys) == len(keys)
        query.token = token
        if not token:
            self._judge(query)
        elif query.empty_pages > MAX_EMPTY_PAGES or query.repeated_pages > MAX_REPEATED_PAGES:
            self._remedy(query, BrokenReply("The list goes on without bringing any new record."))
        elif query.singles > SINGLES_BEFORE_SPLITTING and RECORDS in query.broken:
            self._split(query)
        yield batch

    def _fetch_singly(self, query: Query, headers: list[Item]) -> Iterator[Batch]:
        failures_in_a_row = 0
        for header in headers:
            key = key_of(header.identifier)
            if header.is_deleted or not header.identifier or key in self.had:
                continue
            batch = fetch(self.client, header.identifier, self.prefix)
            failures_in_a_row = failures_in_a_row + 1 if batch.failures else 0
            if failures_in_a_row > MAX_FAILURES_IN_A_ROW:
                raise BrokenReply(f"GetRecord fails for one record after another. {batch.failures[header.identifier]}")
            batch.keys = [key]
            self.client.repairs["record fetched by itself"] += 1
            query.singles += 1
            query.new += self.listed.add([key])
            self.had.add([key])
            yield batch

    def _note_beginning(self, response_date: str, asked_at: datetime) -> None:
        if not self.state.began:
            # Its clock rules its datestamps, but one that runs ahead must not make us skip anything.
            theirs = parse_datestamp(response_date)
            self.state.began = format_datestamp(min(theirs, asked_at) if theirs and theirs.year > 2000 else asked_at)

    def _count(self, query: Query, items: list[Item], keys: list[int], size: int | None) -> None:
        query.expected = max(query.expected, size or 0)
        if query.expected and self._is_whole(query):
            self.state.expected = query.expected
        query.received += len(keys)
        query.new += self.listed.add(keys)
        if self.current.add(keys):
            query.empty_pages = query.repeated_pages = 0
        elif keys:
            query.repeated_pages += 1
        else:
            query.empty_pages += 1
        sample = query.datestamps + [item.datestamp for item in items[:: len(items) // 3 + 1]]
        query.datestamps = sample[::2] if len(sample) > DATESTAMP_SAMPLE else sample

    def _judge(self, query: Query, ended_oddly: bool = False) -> None:
        """Decides whether a query that has come to its end can be believed."""
        state, distinct = self.state, len(self.current)
        has_repeats = query.received > distinct
        # With no count to go by, repeats betray an unstable order, which skips as many as it repeats.
        is_short = distinct < query.expected if query.expected else ended_oddly or has_repeats
        is_same = self.current.fingerprint == query.fingerprint
        query.fingerprint, query.listings = self.current.fingerprint, query.listings + 1
        state.failures_in_a_row = 0
        if not is_short or (state.serial > 1 and len(self.listed) >= state.expected > 0):
            self._replace()
        elif query.is_probe and not query.new and not has_repeats:
            self._distrust_count()
        elif is_same:
            if self._is_whole(query):
                state.listed_twice = len(self.listed)
            # Twice the same records outrank the count, unless shorter ranges show that lists are capped.
            if has_repeats or not self._split(query, is_probe=True):
                self._distrust_count()
        elif query.listings > 1 and self._split(query):
            pass
        elif query.listings < MAX_LISTINGS:
            self._replace(query.again(RECORDS if IDENTIFIERS in query.broken else IDENTIFIERS), remedy="listed again")
        else:
            self._give_up(Gap("Each listing names other records, and none is whole.", Failure.advice))

    def _distrust_count(self) -> None:
        self.state.count_is_wrong = True
        self._replace(remedy="list size overstated" if self.state.queries[0].expected else "")

    def _remedy(self, query: Query, failure: Failure) -> None:
        code = failure.code if isinstance(failure, ProtocolError) else ""
        if code in ProtocolError.ADVICE and self.state.serial == 1 and not query.token:
            raise failure
        if len(self.current) == query.expected > 0:
            # All that was promised has come, and only the end is broken. Twice the same, and we believe it.
            if query.fingerprint == self.current.fingerprint:
                self._replace(remedy="list has no proper end")
                return
            query.fingerprint = self.current.fingerprint
        if code == "badResumptionToken" and query.restarts < MAX_RESTARTS:
            query.restarts += 1
            self._replace(query.again(query.verb), remedy="list restarted")
            return
        try:
            self.client.ask("Identify")
        except (BrokenReply, ProtocolError):
            raise failure from None  # it is down, and other questions would only pester it
        self.state.failures_in_a_row = 0 if query.new else self.state.failures_in_a_row + 1
        query.broken = [*query.broken, query.verb]
        other = RECORDS if query.verb == IDENTIFIERS else IDENTIFIERS
        if self.state.failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            self._give_up(Gap.of(failure), altogether=True)
        elif other not in query.broken:
            self._replace(query.again(other), remedy=f"asked with {other}")
        elif self.state.start and not self.listed:
            self.state.start = ""
            self._replace(Query(), remedy="asked without dates")
        elif not self._split(query):
            self._give_up(Gap.of(failure))

    def _split(self, query: Query, is_probe: bool = False) -> bool:
        quirks = self.client.quirks
        with_time = self.with_time and Quirk.DAY_DATES not in quirks
        parts = [] if Quirk.NO_DATES in quirks else ranges.split(query.start, query.until, query.datestamps, with_time)
        if parts:
            self._replace(
                *(Query(*part, restarts=MAX_RESTARTS, is_probe=is_probe) for part in parts), remedy="dates split"
            )
        return bool(parts)

    def _give_up(self, gap: Gap, altogether: bool = False) -> None:
        self.state.gaps.append(gap)
        self._replace()
        if altogether or len(self.state.gaps) >= MAX_GAPS:
            self.state.queries.clear()

    def _replace(self, *queries: Query, remedy: str = "") -> None:
        state = self.state
        # At the back: between two parts that fail, their siblings show that the repository still answers.
        state.queries = [*state.queries[1:], *queries]
        state.serial += 1
        self.current = Seen()
        if remedy:
            self.client.repairs[remedy] += 1
        found = len(self.listed)
        is_settled = state.queries or state.gaps or state.count_is_wrong or found == state.listed_twice
        if found < state.expected and not is_settled:
            # Each range added up, yet the whole does not: some records match no date.
            problem = f"The list promises {state.expected:,} records, but only {found:,} could be listed."
            state.gaps.append(Gap(problem, Failure.advice))

    def _is_whole(self, query: Query) -> bool:
        return (query.start, query.until) == (self.state.start, "")
