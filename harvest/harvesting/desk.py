"""The one thread on which all of a process's harvests use the database.

A hundred harvests thus need one connection, and never queue for SQLite's write lock among themselves.
"""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import Error, connections

T = TypeVar("T")
CROWD = 8

_thread = ThreadPoolExecutor(1, thread_name_prefix="desk")
_users: set[object] = set()


def submit(work: Callable[..., T], *arguments: Any) -> Future[T]:
    return _thread.submit(_reconnecting, work, *arguments)


def call(work: Callable[..., T], *arguments: Any) -> T:
    return submit(work, *arguments).result()


def is_crowded() -> bool:
    """Then it always has work, and any that is done beside it only contends for the GIL."""
    return len(_users) >= CROWD


@contextmanager
def in_use() -> Iterator[None]:
    """The connection is closed when the last harvest leaves."""
    _users.add(user := object())
    try:
        yield
    finally:
        _users.remove(user)
        if not _users:
            call(connections.close_all)


def _reconnecting(work: Callable[..., T], *arguments: Any) -> T:
    # It needs the GIL back after each statement, and by default would wait 5 ms for a harvest that is cleaning.
    sys.setswitchinterval(0.02 if is_crowded() else 0.0003)
    try:
        return work(*arguments)
    except Error:
        connections.close_all()
        raise
