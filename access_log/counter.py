"""Counts visits in memory and writes them in the background, so that no request waits for the database."""

import logging
import secrets
import threading
from collections import Counter, defaultdict, deque
from contextlib import suppress
from typing import NamedTuple

from django.conf import settings
from django.db import Error, connection

from access_log import spending
from access_log.allowances import SLOTS, allowances
from access_log.clients import is_robot
from access_log.models import Round
from access_log.visits import add_once

FLUSH_SECONDS = 1.0
MOST_WAITING = 100_000

logger = logging.getLogger(__name__)


class Visit(NamedTuple):
    second: int
    address: str
    user_agent: str
    uses_api: bool
    repository_ids: set[int]

    @property
    def client(self) -> str:
        return f"{self.address} {self.user_agent}"


class VisitCounter:
    def __init__(self) -> None:
        self._waiting: deque[Visit] = deque(maxlen=MOST_WAITING)
        self._unwritten: Counter[tuple[int, int]] = Counter()  # by repository id and second
        self._sent: Counter[tuple[int, int]] = Counter()  # kept apart until the database has confirmed it
        self._writer = self._batch = 0
        self._timer: threading.Timer | None = None
        self._flushing = threading.Lock()
        self._flush_is_planned = threading.Lock()

    def add(self, visit: Visit) -> None:
        self._waiting.append(visit)
        # The writer has a connection of its own, which on SQLite would wait for a transaction open on this one.
        if not connection.in_atomic_block:
            self._plan_flush()

    def flush(self) -> None:
        """Writes what has been counted. After a database error it is all still here for the next call."""
        with self._flushing:
            if not self._has_work():
                return
            self._count_waiting()
            self._writer = self._writer or secrets.randbits(62)  # not before the web processes are forked
            while self._sent or self._unwritten:
                if not self._sent:
                    self._sent, self._unwritten, self._batch = self._unwritten, Counter(), self._batch + 1
                add_once(self._writer, self._batch, self._sent)
                self._sent.clear()

    def discard(self) -> None:
        """Forgets every client and all that is unwritten, and leaves no writer behind."""
        self._waiting.clear()
        while timer := self._timer:
            with self._flushing:
                self._unwritten.clear()
                self._sent.clear()
            timer.cancel()
            timer.join()
            if timer is self._timer:  # it has planned no other
                self._timer, self._flush_is_planned = None, threading.Lock()
        self._unwritten.clear()
        self._sent.clear()
        allowances.start(0)

    def _has_work(self) -> bool:
        return bool(self._waiting or self._unwritten or self._sent)

    def _count_waiting(self) -> None:
        """If the database fails, visits are judged by what this host knows, and still counted."""
        number = None
        try:
            allowances.catch_up(number := Round.objects.values_list("number", flat=True).first() or 0)
        finally:
            waiting = (self._waiting.popleft() for _ in range(len(self._waiting)))
            visits = [
                visit
                for visit in waiting
                if not is_robot(visit.user_agent, visit.uses_api)
                and allowances.spend(visit.client, settings.VISITS_PER_CLIENT)
            ]
            if settings.MAY_SPAN_HOSTS and visits and number is not None:
                with suppress(Error):  # the write that follows meets it too
                    visits = _allowed_on_all_hosts(visits, number)
            self._unwritten.update((pk, visit.second) for visit in visits for pk in visit.repository_ids)

    def _plan_flush(self) -> None:
        if self._flush_is_planned.acquire(blocking=False):
            timer = threading.Timer(FLUSH_SECONDS, self._flush_in_background)
            # Python waits for this thread at exit, so a web process that is stopped writes its last counts.
            timer.daemon = False
            timer.start()
            self._timer = timer

    def _flush_in_background(self) -> None:
        try:
            self.flush()
        except Error as error:
            logger.warning("Visits could not be written and are kept in memory: %s", error)
            # By the minute, so that a long outage takes little memory.
            with self._flushing:
                by_second, self._unwritten = self._unwritten, Counter()
                for (pk, second), count in by_second.items():
                    self._unwritten[pk, second - second % 60] += count
        finally:
            self._flush_is_planned.release()
            connection.close()
        if threading.main_thread().is_alive():
            if self._has_work():
                self._plan_flush()
        elif self._waiting:
            self.flush()


def _allowed_on_all_hosts(visits: list[Visit], number: int) -> list[Visit]:
    by_slot = defaultdict(list)
    for visit in visits:
        by_slot[spending.slot_of(visit.client, number, SLOTS)].append(visit)
    totals = spending.spend("visits", number, {slot: len(its) for slot, its in by_slot.items()})
    excess = {slot: max(0, total - settings.VISITS_PER_CLIENT) for slot, total in totals.items()}
    return [visit for slot, its in by_slot.items() for visit in its[excess[slot] :]]


counter = VisitCounter()
