from array import array
from collections.abc import Iterable

import numpy as np
from xxhash import xxh3_64_intdigest

_MERGE_AT = 20_000


def key_of(identifier: str, is_deleted: bool = False) -> int:
    """An identifier that is listed both live and deleted has two keys, as it counts twice in the list's size."""
    return xxh3_64_intdigest(identifier.encode(), is_deleted)


def pack(keys: Iterable[int]) -> bytes:
    return array("Q", keys).tobytes()


class Seen:
    """A set of keys at eight bytes each. A Python set would take ten times that."""

    def __init__(self, packed: bytes = b"") -> None:
        self._sorted = np.sort(np.frombuffer(packed, np.uint64))
        if len(self._sorted):
            self._sorted = self._sorted[np.append(True, self._sorted[1:] != self._sorted[:-1])]
        self._recent: set[int] = set()

    def __len__(self) -> int:
        return len(self._sorted) + len(self._recent)

    def __contains__(self, key: int) -> bool:
        return not self.unseen([key])

    def unseen(self, keys: list[int]) -> set[int]:
        if len(self._sorted):
            asked = np.array(keys, np.uint64)
            keys = asked[self._sorted.take(self._sorted.searchsorted(asked), mode="clip") != asked].tolist()
        return set(keys) - self._recent

    def add(self, keys: list[int]) -> int:
        """Returns how many were new."""
        new = self.unseen(keys)
        self._recent |= new
        if len(self._recent) > _MERGE_AT:
            recent = np.sort(np.fromiter(self._recent, np.uint64))
            self._sorted = np.insert(self._sorted, self._sorted.searchsorted(recent), recent)
            self._recent = set()
        return len(new)

    @property
    def fingerprint(self) -> str:
        """Equal for equal sets."""
        return f"{len(self)}:{(int(self._sorted.sum()) + sum(self._recent)) % 2**64}"
