"""Locks that end with the process that holds them: in the data folder, or across hosts."""

from contextlib import suppress
from typing import Protocol

from django.conf import settings
from django.db import Error, connections
from filelock import FileLock, Timeout
from xxhash import xxh3_64_intdigest


class Lock(Protocol):
    def take(self) -> bool:
        """Does not wait. Its holder may ask again, to learn whether it still holds."""

    def release(self) -> None:
        """Also to be called by one who never got it."""


class FolderLock:
    def __init__(self, name: str) -> None:
        self._file = FileLock(settings.HOME / f"{name}.lock", blocking=False, thread_local=False)

    def take(self) -> bool:
        with suppress(Timeout):
            if not self._file.is_locked:
                self._file.acquire()
        return self._file.is_locked

    def release(self) -> None:
        self._file.release()


class DatabaseLock:
    """PostgreSQL's advisory lock. It has a connection of its own, since Django replaces its own without a word."""

    def __init__(self, name: str) -> None:
        self._key = xxh3_64_intdigest(name.encode()) >> 1
        self._connection = connections.create_connection("default")
        self._connection.inc_thread_sharing()
        self._is_held = False

    def take(self) -> bool:
        """Raises a database error if the connection, and with it the lock, has been lost."""
        try:
            with self._connection.cursor() as cursor:
                cursor.execute("SELECT %s OR pg_try_advisory_lock(%s)", [self._is_held, self._key])
                [self._is_held] = cursor.fetchone()
        except Error:
            self.release()
            raise
        return self._is_held

    def release(self) -> None:
        # Closing alone would free it a moment after we return.
        if self._is_held:
            with suppress(Error), self._connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock_all()")
        self._is_held = False
        self._connection.close()


def portal_lock(name: str) -> Lock:
    """One for the whole portal, on however many hosts it may run."""
    return DatabaseLock(name) if settings.MAY_SPAN_HOSTS else FolderLock(name)
