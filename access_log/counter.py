"""Counts visits in memory and writes them in the background, so that no request waits for the database."""

import logging
import secrets
import threading
from collections import Counter, OrderedDict, deque
from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple

from django.conf import settings
from django.db import Error, connection, transaction

from access_log.clients import is_robot
from access_log.models import Round, Tally

FLUSH_SECONDS = 1.0
MOST_WAITING = 100_000
MOST_CLIENTS = 100_000

logger = logging.getLogger(__name__)


class Visit(NamedTuple):
    second: int
    address: str
    user_agent: str
    uses_api: bool
    repository_ids: set[int]


class Allowances:
    """How many requests each client has had counted in one window, under a key that ends with it."""

    def __init__(self, number: int | None) -> None:
        self.number = number
        self._key = secrets.token_bytes(32)
        self._used: OrderedDict[bytes, int] = OrderedDict()

    def admit(self, visit: Visit) -> bool:
        name = f"{visit.address} {visit.user_agent}".encode(errors="replace")
        client = blake2b(name, key=self._key, digest_size=12).digest()
        self._used[client] = used = self._used.pop(client, 0) + 1
        if len(self._used) > MOST_CLIENTS:
            self._used.popitem(last=False)
        return used <= settings.VISITS_PER_CLIENT


class VisitCounter:
    def __init__(self) -> None:
        self._waiting: deque[Visit] = deque(maxlen=MOST_WAITING)
        self._unwritten: Counter[tuple[int, int]] = Counter()  # by repository id and second
        self._allowances = Allowances(None)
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
            if not self._waiting and not self._unwritten:
                return
            try:
                number = Round.objects.values_list("number", flat=True).first()
                if number != self._allowances.number:
                    self._allowances = Allowances(number)
            finally:
                self._count_waiting()
            with transaction.atomic():
                Tally.objects.bulk_create(
                    Tally(repository_id=pk, at=datetime.fromtimestamp(second, UTC), count=count)
                    for (pk, second), count in self._unwritten.items()
                )
            self._unwritten.clear()

    def discard(self) -> None:
        """Forgets every client and all that is unwritten."""
        with self._flushing:
            self._waiting.clear()
            self._unwritten.clear()
            self._allowances = Allowances(None)

    def _count_waiting(self) -> None:
        for _ in range(len(self._waiting)):
            visit = self._waiting.popleft()
            if not is_robot(visit.user_agent, visit.uses_api) and self._allowances.admit(visit):
                self._unwritten.update((pk, visit.second) for pk in visit.repository_ids)

    def _plan_flush(self) -> None:
        if self._flush_is_planned.acquire(blocking=False):
            timer = threading.Timer(FLUSH_SECONDS, self._flush_in_background)
            # Python waits for this thread at exit, so a web process that is stopped writes its last counts.
            timer.daemon = False
            timer.start()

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
            if self._waiting or self._unwritten:
                self._plan_flush()
        elif self._waiting:
            self.flush()


counter = VisitCounter()
