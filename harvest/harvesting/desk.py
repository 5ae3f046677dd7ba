"""The one thread on which all of a process's harvests use the database.

A hundred harvests thus need one connection, and never queue for SQLite's write lock among themselves.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import Error, connections

T = TypeVar("T")

_thread = ThreadPoolExecutor(1, thread_name_prefix="desk")


def submit(work: Callable[..., T], *arguments: Any) -> Future[T]:
    return _thread.submit(_reconnecting, work, *arguments)


def call(work: Callable[..., T], *arguments: Any) -> T:
    return submit(work, *arguments).result()


def close() -> None:
    call(connections.close_all)


def _reconnecting(work: Callable[..., T], *arguments: Any) -> T:
    try:
        return work(*arguments)
    except Error:
        connections.close_all()
        raise
