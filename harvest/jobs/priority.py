"""Background work that must not slow readers."""

import os
import sys


def take_spare_time(thread: int = 0) -> None:
    """For this thread, or the one with that id, and those that it starts."""
    if sys.platform == "linux":
        # A nice thread still finishes its slice, and a request wakes dozens of times. This one yields at once.
        os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))
    elif not thread:
        os.nice(19)
