from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

SIZE = 4096
LONGEST_KEY = 400


class Memo(dict[str, T]):
    """A function's results, looked up as `memo[value]`. Unlike `lru_cache` it is bounded in bytes, not only keys."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self.function = function

    def __missing__(self, value: str) -> T:
        result = self.function(value)
        if len(value) <= LONGEST_KEY:
            if len(self) >= SIZE:
                self.clear()
            self[value] = result
        return result
