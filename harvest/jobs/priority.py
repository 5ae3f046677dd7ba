"""Asking the operating system when and where to run background work."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def take_spare_time(thread: int = 0) -> None:
    """For this thread, or the one with that id, and those that it starts."""
    if sys.platform == "linux":
        # A nice thread still finishes its slice, and a request wakes dozens of times. This one yields at once.
        os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))
    elif not thread:
        os.nice(19)


def cores() -> list[int]:
    """Those that this thread may use."""
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else list(range(os.cpu_count() or 1))


@contextmanager
def on_own_core(number: int, processes: int) -> Iterator[None]:
    """Keeps this thread, and those that it starts, on one core if there is a process like this for each.

    Threads that pass the GIL around otherwise keep changing cores, and leave their cache behind.
    """
    allowed = cores()
    if sys.platform != "linux" or not 1 < processes == len(allowed) or os.sched_getscheduler(0) != os.SCHED_OTHER:
        yield
        return
    os.sched_setaffinity(0, [allowed[number]])
    # Or each that wakes would displace the one at work, only to wait for its GIL.
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        os.sched_setaffinity(0, allowed)
