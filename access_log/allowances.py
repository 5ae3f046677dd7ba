"""How many requests each client has made in this window, in memory that forked web processes share."""

import mmap
import secrets
from hashlib import blake2b

# Clients that land in one slot share an allowance. With 100,000 in a window, one in twenty has company.
SLOTS = 2**21
KEY_BYTES = 32


class Allowances:
    """It takes no lock, which a killed process could leave held. A race lets a few more requests count."""

    def __init__(self) -> None:
        self._round = memoryview(mmap.mmap(-1, 8)).cast("Q")
        self._key = mmap.mmap(-1, KEY_BYTES)
        self._key[:] = secrets.token_bytes(KEY_BYTES)
        self._slots = mmap.mmap(-1, 4 * SLOTS)
        self._used = memoryview(self._slots).cast("I")

    def catch_up(self, number: int) -> None:
        """Starts afresh if this round is a new one."""
        if number > self._round[0]:
            self.start(number)

    def start(self, number: int) -> None:
        self._round[0] = number
        self._key[:] = secrets.token_bytes(KEY_BYTES)
        self._slots[:] = bytes(len(self._slots))

    def spend(self, client: str, allowance: int) -> bool:
        """Takes one from a client's allowance, if any is left."""
        digest = blake2b(client.encode(errors="replace"), key=self._key[:], digest_size=8).digest()
        slot = int.from_bytes(digest) % SLOTS
        if self._used[slot] >= allowance:
            return False
        self._used[slot] += 1
        return True


allowances = Allowances()
