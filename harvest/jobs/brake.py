"""How an indexer that has fallen behind slows the harvests that share its data folder.

Or every other change would wait behind all that a fast harvest brings. It is a lock, so it ends with its holder.
"""

import fcntl
import time
from contextlib import suppress
from typing import IO

from django.conf import settings

from harvest.jobs.lease import Lease

# For each page, so that harvests go on whatever holds the indexer up.
LONGEST_WAIT = 10
POLL_SECONDS = 0.05


class Brake:
    def __init__(self) -> None:
        self._file = _open()

    def set(self, is_on: bool) -> None:
        with suppress(BlockingIOError):  # a harvest is looking at it
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_on else fcntl.LOCK_UN)

    def close(self) -> None:
        self._file.close()


def obey(lease: Lease) -> None:
    give_up = time.monotonic() + LONGEST_WAIT
    while is_on() and time.monotonic() < give_up and not lease.should_yield:
        time.sleep(POLL_SECONDS)


def is_on() -> bool:
    with _open() as file, suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return False
    return True


def _open() -> IO[bytes]:
    return open(settings.HOME / "brake.lock", "ab", buffering=0)
