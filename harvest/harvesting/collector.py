"""Brings one store's records in: the lists, then the records left for retry."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, TypeVar

import msgspec

from harvest.harvesting import desk, group_commit
from harvest.harvesting.ledger import Ledger, Page, Snapshot
from harvest.harvesting.progress import Progress, Stage
from harvest.jobs import brake
from harvest.jobs.lease import Lease
from harvest.models import Store
from harvest.oai.client import Client
from harvest.oai.failures import Failure, Interrupted
from harvest.oai.listing import Batch, Listing, ListState, fetch
from harvest.oai.seen import Seen

# Each harvest retries until this many have failed again, the longest untried first.
RETRIES_THAT_MAY_FAIL = 10
# So that neither the requests nor the desk stand still when the other falters.
PAGES_AHEAD = 16

T = TypeVar("T")


class Collector:
    """Its generators yield wherever the harvest may pause. Use it in a `with` block."""

    def __init__(self, lease: Lease, client: Client, store: Store, progress: Progress) -> None:
        self.lease, self.client, self.store, self.progress = lease, client, store, progress
        self.ledger = desk.call(Ledger, lease, store)
        self.had = desk.call(self.ledger.seen) if store.checkpoint else Seen()
        self._writing: deque[Future[None]] = deque()
        self._repairs = Counter(lease.job.repairs)
        self._counts = {name: getattr(lease.job, name) for name in ("requests", "received", "expected")}

    def __enter__(self) -> "Collector":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._await_writing()
        if isinstance(error, GeneratorExit | Failure | Interrupted):
            self.commit(lambda: None)  # not every step writes, yet none need be repeated

    def lists(self) -> Iterator[None]:
        progress, job = self.progress, self.lease.job
        while progress.lists:
            state = progress.lists[0]
            listing = self._listing(state)
            changes = job.added + job.updated
            for batch in listing.batches():
                self._observe(batch, state, len(listing.listed))
                self.write(batch)
                del batch  # not to be held through the next request
                if changes < (changes := job.added + job.updated):  # one that finds nothing new need not wait
                    brake.obey(self.lease)
                yield
            if progress.stage == Stage.LIST:
                progress.listed += len(listing.listed)
                if listing.listed or state.start:  # an empty whole may be an outage, so it is listed whole again
                    progress.watermarks[state.set_spec] = state.began
            else:
                progress.relisted += len(listing.listed)
            progress.gaps += state.gaps
            progress.listing += 1
            del progress.lists[0]

    def retries(self) -> Iterator[None]:
        store, failed = self.store, 0
        queue = store.retries.order_by("tried_at", "pk").values_list("oai_identifier", flat=True)
        tried: set[str] = set()
        while untried := [name for name in self.read(lambda: list(queue.all()[:100])) if name not in tried]:
            for identifier in untried:
                self.write(batch := fetch(self.client, identifier, store.prefix))
                self.progress.deletions += sum(item.is_deleted for item in batch.items)
                if self.read(queue.filter(public_id=self.ledger.public_ids([identifier])[0]).exists):
                    tried.add(identifier)
                    failed += 1
                if failed >= RETRIES_THAT_MAY_FAIL:
                    return
                if not failed:  # a slice that ended among failures would begin with them again
                    yield

    def write(self, batch: Batch) -> None:
        """Returns at once, so that the next request overlaps the writing."""
        batch.is_new &= self.progress.is_first
        # A first harvest needs nothing from the database, so it can clean here while the desk writes.
        page = self.ledger.prepare(batch) if batch.is_new and not desk.is_crowded() else batch
        self._await_writing(leaving=PAGES_AHEAD - 1)
        give_back = self.client.hand_over()
        earlier = self._writing[-1] if self._writing else None
        self._writing.append(writing := group_commit.submit(partial(self._ready, page, self.snapshot()), earlier))
        writing.add_done_callback(lambda _: give_back())

    def _ready(self, page: Page | Batch, snapshot: Snapshot) -> group_commit.Write:
        page = page if isinstance(page, Page) else self.ledger.prepare(page)
        page.prepared.compress()  # before the write lock is taken
        return partial(self.ledger.write, page, snapshot)

    def read(self, work: Callable[..., T], *arguments: Any) -> T:
        self._await_writing()
        return desk.call(work, *arguments)

    def commit(self, work: Callable[..., T], *arguments: Any) -> T:
        """Does `work`, which may advance the progress, in one transaction with the checkpoint."""

        def committed() -> T:
            with self.lease.commit():
                result = work(*arguments)
                self.ledger.save(self.snapshot())
                return result

        return self.read(committed)

    def _listing(self, state: ListState) -> Listing:
        def seen(**which: int) -> Seen:
            return self.read(lambda: self.ledger.seen(listing=self.progress.listing, **which)) if self.had else Seen()

        with_time = self.store.repository.has_seconds
        return Listing(self.client, self.store.prefix, with_time, state, self.had, seen(), seen(serial=state.serial))

    def _observe(self, batch: Batch, state: ListState, listed: int) -> None:
        progress = self.progress
        for item in batch.items:
            if not item.identifier:
                progress.nameless += 1
            elif item.is_deleted:
                progress.deletions += 1
            elif item.metadata is not None:
                progress.witness = item.identifier
        if progress.stage == Stage.LIST and self.store.is_primary:
            before = self.lease.job.checkpoint.get("inherited", 0) + progress.listed
            self._counts["received"] = before + listed
            self._counts["expected"] = before + state.expected if state.expected else None

    def _await_writing(self, leaving: int = 0) -> None:
        while len(self._writing) > leaving:
            if error := self._writing.popleft().exception():
                wait(self._writing)
                self._writing.clear()
                raise error

    def snapshot(self) -> Snapshot:
        client = self.client
        self._repairs += client.repairs
        self._counts["requests"] += client.requests
        client.repairs.clear()
        client.requests = 0
        fields = self._counts | {"repairs": dict(self._repairs)}
        return Snapshot(msgspec.to_builtins(self.progress), fields, sorted(map(str, client.quirks)))
