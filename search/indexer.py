"""Whoever holds the index's lock is the indexer. It follows the change log; the others stand by."""

import logging
import math
import threading
import time
from contextlib import ExitStack, closing, suppress
from typing import Protocol

from django.db import DatabaseError, InterfaceError, connection

from harvest.jobs.brake import Brake
from harvest.jobs.registry import registered
from harvest.models import LogHead, LogPosition, Worker
from search import memberships
from search.index.engine import EngineError, engine, engine_errors
from search.index.writer import Feed, is_current, request_generation

POLL_SECONDS = 0.1
SURVEY_SECONDS = 1.0
# The log counts as quiet after this long, and what has been read is then committed at once.
QUIET_SECONDS = 0.35
# Fewer commits make fewer segments to merge; this many seconds still leave a page searchable within five.
COMMIT_SECONDS = 2.0
# A command that indexes because no `serve` does has no readers, so its commits only save work from a crash.
BULK_COMMIT_SECONDS = 60
# With more than this left to read, the indexer slows the harvests down.
BRAKE_SECONDS = 0.05
RETRY_SECONDS = 1.0
TRIES_WHEN_STOPPING = 3
VERIFY_SECONDS = 60
FAILURES = (EngineError, OSError, DatabaseError, InterfaceError)

logger = logging.getLogger(__name__)


class Stop(Protocol):
    def is_set(self) -> bool: ...


class IndexingFailed(Exception):
    """The index cannot be written. Nothing is lost: the next indexer goes on from the last commit."""


def follow(stop: Stop, generation: str = "0", is_bulk: bool = False) -> None:
    """Keeps the index current. Once `stop` is set, returns when the index has passed the log's head of that moment.

    What serves by then is `generation` or a later one.
    A failure, such as a full disk, is logged and tried again; after `stop` it ends in `IndexingFailed`.
    """
    goal: int | None = None
    failures = 0
    with Candidate(is_bulk) as candidate:
        while True:
            try:
                if goal is None and stop.is_set():
                    goal, failures = LogHead.current(), 0
                is_busy = candidate.step(goal)
                if goal is not None and candidate.has_passed(goal) and is_serving(generation):
                    return
            except FAILURES as error:
                failures += 1
                if goal is not None and failures >= TRIES_WHEN_STOPPING:
                    raise IndexingFailed(f"The index in {engine().place()} cannot be written: {error}") from error
                if failures % 60 == 1:
                    logger.error("Indexing failed and will be tried again: %s", error)
                if not connection.in_atomic_block:
                    connection.close()
                time.sleep(RETRY_SECONDS)
                continue
            if not is_busy:
                # Not `stop.wait`: killing a process that waits on a multiprocessing Event blocks its `set`.
                time.sleep(POLL_SECONDS)


def catch_up(generation: str = "0") -> None:
    """Returns when all that is stored can be found."""
    stop = threading.Event()
    stop.set()
    follow(stop, generation, is_bulk=True)


def rebuild() -> None:
    """Returns when a new generation serves, whether it was built here or by a running indexer."""
    try:
        generation = request_generation()
    except FAILURES as error:
        raise IndexingFailed(f"The index in {engine().place()} cannot be rebuilt: {error}") from error
    catch_up(generation)


def is_serving(generation: str) -> bool:
    """Or has been overtaken by a later one."""
    serving = engine().read_progress()
    return serving is not None and int(serving.generation) >= int(generation)


class Candidate:
    """A process that does the indexer's work whenever it can get the lock."""

    def __init__(self, is_bulk: bool = False) -> None:
        self.is_bulk = is_bulk
        self.indexer: Indexer | None = None
        self._lock = engine().lock()
        self._held = ExitStack()
        self._verified = -math.inf

    def __enter__(self) -> "Candidate":
        return self

    def __exit__(self, *exception: object) -> None:
        self._resign(is_orderly=exception[0] is None)

    def step(self, goal: int | None = None) -> bool:
        """Does a little work, if it is ours to do, and says whether there is more."""
        try:
            with engine_errors():
                # At every step, since a lock in the database is lost with its connection.
                if not self._lock.take():
                    return False
                self.indexer = self.indexer or self._take_office()
                return self.indexer.step(goal)
        except FAILURES as error:
            if isinstance(error, EngineError) and time.monotonic() > self._verified + VERIFY_SECONDS:
                self._verified = time.monotonic()
                engine().suspect()
            # Giving up the lock lets a waiting `harvest` meet the failure too, and report it.
            self._resign(is_orderly=False)
            raise

    def has_passed(self, goal: int) -> bool:
        if self.indexer:
            return self.indexer.has_passed(goal)
        progress = engine().read_progress()
        return progress is not None and progress.position >= goal and is_current(progress)

    def _take_office(self) -> "Indexer":
        self._held.enter_context(registered(Worker.Role.INDEXER))
        if not self.is_bulk:  # a command may well find nothing to index
            from search.works.grouping import get_ready  # which loads NumPy

            get_ready()
        return Indexer(self.is_bulk, self._held.enter_context(closing(Brake())))

    def _resign(self, is_orderly: bool) -> None:
        indexer, self.indexer = self.indexer, None
        try:
            with self._held, suppress(EngineError), engine_errors():
                if indexer:
                    # `serve` must stop at once, and merges when it next runs. After a command, nothing may.
                    indexer.close(finish_merges=is_orderly and self.is_bulk)
        finally:
            self._lock.release()


class Indexer:
    """Feeds the generation that serves and, beside it, the one that is to replace it."""

    def __init__(self, is_bulk: bool, brake: Brake) -> None:
        self.is_bulk, self.brake = is_bulk, brake
        self.serving: Feed | None = None
        self.next: Feed | None = None
        self.next_goal = 0
        self.last_news = self.last_survey = -math.inf
        self.has_settled = False

    def step(self, goal: int | None) -> bool:
        if time.monotonic() - self.last_survey > SURVEY_SECONDS:
            self._survey()
        is_busy = False
        if feed := self.serving:
            before = feed.read_until
            is_busy = feed.read()
            self.brake.set(not self.is_bulk and feed.seconds_behind > BRAKE_SECONDS)
            if feed.read_until > before:
                self.last_news = time.monotonic()
            is_quiet = not self.is_bulk and time.monotonic() - self.last_news > QUIET_SECONDS
            is_awaited = feed.progress.position < (goal or 0) <= feed.read_until
            if is_quiet or is_awaited or self._is_due(feed):
                self._commit(feed)
        if feed := self.next:
            is_busy = feed.read() or is_busy
            if feed.read_until >= (self.serving.read_until if self.serving else self.next_goal):
                self._switch(feed)
            elif self._is_due(feed):
                feed.commit()
        if self.serving and not self.has_settled:
            self.has_settled = memberships.settle()
            is_busy = is_busy or not self.has_settled
        return is_busy

    def has_passed(self, goal: int) -> bool:
        return self.serving is not None and self.serving.progress.position >= goal and self.has_settled

    def close(self, finish_merges: bool = False) -> None:
        self.brake.set(False)
        feeds, self.serving, self.next = (self.serving, self.next), None, None
        for feed in filter(None, feeds):
            feed.close(finish_merges)

    def _is_due(self, feed: Feed) -> bool:
        return feed.has_waited(BULK_COMMIT_SECONDS if self.is_bulk else COMMIT_SECONDS)

    def _commit(self, feed: Feed) -> None:
        if feed.waiting_since is not None:
            feed.commit()
            self._announce(feed)

    def _announce(self, feed: Feed) -> None:
        self.has_settled = False
        LogPosition.objects.update_or_create(follower="index", defaults={"number": feed.progress.position})

    def _switch(self, feed: Feed) -> None:
        feed.commit()
        memberships.unsettle()
        engine().serve(feed.progress.generation)
        if self.serving:
            self.serving.close()
        self.serving, self.next = feed, None
        self._survey()
        self._announce(feed)

    def _survey(self) -> None:
        """Brings the feeds in line with the generations, which others may have asked for, removed or found damaged."""
        self.last_survey = time.monotonic()
        self.has_settled = False  # a collection may have been edited
        if engine().is_suspect():
            self.close()
            for generation in engine().generations():
                if engine().read_progress(generation):
                    _verify(generation)
            engine().suspect(False)
        progress = engine().read_progress()
        serving = progress.generation if progress else None
        if self.serving and self.serving.progress != progress:
            self.close()
        if not serving:
            engine().retire()
        elif not self.serving and (feed := self._resume(serving)):
            self.serving = feed
            self._announce(feed)
        present = engine().generations()
        wanted = next((name for name in reversed(present) if not serving or int(name) > int(serving)), None)
        if self.next and self.next.progress.generation != wanted:
            self.next.close()
            self.next = None
        for generation in set(present) - {serving, wanted}:
            engine().discard(generation)
        if not self.next and (wanted or not self.serving):
            self.next_goal = LogHead.current()
            self.next = (wanted and self._resume(wanted)) or Feed(request_generation(), self.is_bulk)

    def _resume(self, generation: str) -> Feed | None:
        """None if the generation is outdated or damaged."""
        progress = engine().read_progress(generation)
        if progress and not (is_current(progress) and _verify(generation, is_thorough=False)):
            return None
        return Feed(generation, self.is_bulk)


def _verify(generation: str, is_thorough: bool = True) -> bool:
    if reason := engine().damage(generation, is_thorough):
        logger.warning("The search index is damaged (%s). It is being rebuilt from the database.", reason)
        engine().discard(generation)
    return not reason
