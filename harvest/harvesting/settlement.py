"""After a complete list: finds the records that are gone, makes sure, and removes or holds them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from django.db.models import QuerySet

from harvest.harvesting import absences
from harvest.harvesting.collector import Collector
from harvest.harvesting.progress import Stage, lists_from
from harvest.models import Absence, Change, Removal
from harvest.oai.datestamps import parse_datestamp
from harvest.oai.failures import BrokenReply, Failure, ProtocolError
from harvest.oai.items import Item
from harvest.oai.listing import IDENTIFIERS, Batch, Gap
from harvest.oai.seen import key_of

UNANSWERED_IN_A_ROW = 5


class Settlement:
    """One generator for each stage. Each goes on from the saved progress, and names the next stage."""

    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.store, self.progress = collector.store, collector.progress
        self._unanswered = 0

    def note(self) -> Iterator[None]:
        collector, store, progress = self.collector, self.store, self.progress

        def note_missing() -> None:
            progress.checked_to = absences.note_missing(store, collector.had, progress.checked_to)
            if not progress.checked_to:
                progress.stage = Stage.CHECK

        if not progress.checked_to:
            collector.read(self._begin_noting)
        if not progress.is_sweep:
            progress.stage = Stage.CHECK
        while progress.stage == Stage.NOTE:
            collector.commit(note_missing)
            yield
        collector.ledger.has_absences = collector.read(store.absences.exists)

    def check(self) -> Iterator[None]:
        collector, progress = self.collector, self.progress
        columns = "pk", "removal", "cause", "original__record__oai_identifier"
        while rows := collector.read(
            lambda: list(self._pending().filter(pk__gt=progress.checked_to).values_list(*columns)[:100])
        ):
            for pk, removal_id, cause, identifier in rows:
                # Once a hold is certain, the rest can wait: approval checks each record again.
                if not removal_id and self._must_hold():
                    progress.is_unchecked = True
                else:
                    self._check_one(pk, identifier, cause == Change.Cause.ANNOUNCED, is_new=not removal_id)
                progress.checked_to = pk
                yield
        if progress.checked_to and progress.witness and not progress.is_undecided:
            # An outage that began meanwhile would have had every record denied.
            progress.is_undecided = not self._fetch_witness()
        if progress.is_undecided or progress.skipped:
            progress.lists = lists_from(progress.starts, IDENTIFIERS)
        progress.stage = Stage.RELIST

    def relist(self) -> Iterator[None]:
        progress = self.progress
        yield from self.collector.lists()  # what it names is stored, and so no longer absent
        is_still_short = progress.relisted < progress.listed + progress.skipped // 2
        if progress.skipped > absences.limit_for(progress.listed) and is_still_short:
            problem = f"The list leaves out {progress.skipped:,} records that the repository still serves."
            advice = "Ask its manager whether the list is cut short. If they were withdrawn on purpose, take them down."
            progress.gaps.append(Gap(problem, advice))
        elif progress.is_undecided and progress.relisted < progress.listed - progress.deletions:
            problem = (
                f"A second listing, to confirm removals, named {progress.relisted:,} of {progress.listed:,} records."
            )
            progress.gaps.append(Gap(problem, Failure.advice))
        progress.stage = Stage.REMOVE

    def remove(self) -> Iterator[None]:
        collector, progress = self.collector, self.progress
        if collector.read(self._pending().exists):
            if not progress.removal_id:
                collector.commit(self._decide)
            job = collector.lease.job
            while collector.commit(absences.remove_some, self.store, self._pending(), progress.removal_id, job):
                yield
        collector.commit(self._close_removals)

    def _begin_noting(self) -> None:
        with self.collector.lease.commit():
            self.store.absences.filter(removal=None).delete()
        absences.note_announced(self.store, self.collector.ledger.announced())

    def _pending(self) -> QuerySet[Absence]:
        return absences.pending(self.store, self.progress.approved)

    def _must_hold(self) -> bool:
        return self._is_empty or self.progress.confirmed > self._allowance

    @property
    def _is_empty(self) -> bool:
        return self.progress.is_sweep and not self.progress.listed

    @cached_property
    def _allowance(self) -> int:
        return self.collector.read(absences.allowance, self.store)

    def _check_one(self, pk: int, identifier: str, is_announced: bool, is_new: bool) -> None:
        collector, progress = self.collector, self.progress
        is_gone, item = self._ask(identifier)
        if is_gone is None and key_of(identifier) in collector.had:
            # With no word from GetRecord, a live header anywhere in the list outranks a deleted one.
            is_gone = False
        if is_gone is None:
            progress.is_undecided = True
        elif is_gone:
            progress.confirmed += is_new
        else:
            stamp = item and parse_datestamp(item.datestamp)
            if not is_announced and not (stamp and stamp >= progress.began):
                progress.skipped += 1
                collector.client.repairs["left out of the list, but live"] += 1
            if item:
                collector.write(Batch(items=[item]))
            collector.commit(Absence.objects.filter(pk=pk).delete)

    def _ask(self, identifier: str) -> tuple[bool | None, Item | None]:
        """Whether GetRecord says that the record is gone (None if it cannot tell), and the record if it is not."""
        witness = self._witness
        if witness is False or self._unanswered >= UNANSWERED_IN_A_ROW:
            return None, None
        try:
            item = self.collector.client.get_record(identifier, self.store.prefix)
        except (BrokenReply, ProtocolError):
            self._unanswered += 1
            return None, None
        self._unanswered = 0
        if item is None or item.is_deleted:
            return (True if item or witness else None), None
        if self._is_in_our_sets(item) or key_of(identifier) in self.collector.had:
            return False, item
        # It has left our sets, if this repository's headers name them at all: some sets are only a filter.
        return (True if witness and self._is_in_our_sets(witness) else None), None

    @cached_property
    def _witness(self) -> Item | Literal[False] | None:
        """A live record as GetRecord gives it. False if GetRecord denies even that; None with no record to try."""
        return self._fetch_witness() if self.progress.witness else None

    def _fetch_witness(self) -> Item | Literal[False]:
        try:
            item = self.collector.client.get_record(self.progress.witness, self.store.prefix)
        except (BrokenReply, ProtocolError):
            return False
        return item if item and not item.is_deleted else False

    def _is_in_our_sets(self, item: Item) -> bool:
        ours = self.store.repository.sets
        return not ours or any(f"{own}:".startswith(f"{spec}:") for own in item.sets for spec in ours)

    def _decide(self) -> None:
        store, progress = self.store, self.progress
        if not (found := store.absences.filter(removal=None).count()):
            return
        if progress.is_unchecked or found > absences.allowance(store):
            absences.hold(store, self._is_empty, self.collector.lease.job.added)
        else:
            progress.removal_id = store.removals.create(status=Removal.Status.APPLIED).pk

    def _close_removals(self) -> None:
        approved = self.progress.approved
        self.store.removals.filter(pk__in=approved, status=Removal.Status.APPROVED).update(
            status=Removal.Status.APPLIED
        )
        absences.recount(self.store, also=[*approved, self.progress.removal_id])
