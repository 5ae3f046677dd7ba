import threading
from collections.abc import Callable

# Held for work on a whole page. lxml and SQLite let go of the GIL for each record, and two threads at such work
# spend more on passing it back and forth than they gain.
page_turn = threading.Lock()


class Room:
    """Bounds the bytes of XML that all harvests in a process hold parsed, however many they are."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._taken = 0
        self._door = threading.Lock()  # one waits at a time, so small replies cannot starve a large one
        self._change = threading.Condition()

    def take(self, size: int) -> Callable[[], None]:
        """Waits for room, and returns the function that gives it back. What is too large goes in alone."""
        with self._door, self._change:
            self._change.wait_for(lambda: not self._taken or self._taken + size <= self._capacity)
            self._taken += size

        def give_back() -> None:
            with self._change:
                self._taken -= size
                self._change.notify()

        return give_back
