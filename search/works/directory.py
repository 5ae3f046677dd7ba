"""Which records have which keys, in the indexer's memory.

An indexed table would dirty a page of the database for each key, under the write lock that the harvest needs.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.uint64]

NUMBER = np.dtype("<u8")
PAIRS_A_PAGE = 250_000


def _numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, NUMBER)


class Multimap:
    """From numbers to numbers other than 0, as a few sorted runs, each much shorter than the one before."""

    def __init__(self) -> None:
        self.runs: list[tuple[Numbers, Numbers]] = []

    def add(self, keys: Numbers, values: Numbers) -> None:
        order = keys.argsort()
        keys, values = keys[order], values[order]
        while self.runs and len(self.runs[-1][0]) <= 4 * len(keys):
            older_keys, older_values = self.runs.pop()
            if not older_values.all():
                older_keys, older_values = older_keys[older_values != 0], older_values[older_values != 0]
            places = older_keys.searchsorted(keys)
            keys = np.insert(older_keys, places, keys)
            del older_keys  # the longest run is most of the indexer's memory
            values = np.insert(older_values, places, values)
        if len(keys):
            self.runs.append((keys, values))

    def has(self, keys: Numbers) -> NDArray[np.bool_]:
        found = np.zeros(len(keys), np.bool_)
        for held, _ in self.runs:
            found |= held.take(held.searchsorted(keys), mode="clip") == keys
        return found

    def find(self, keys: Iterable[int]) -> Iterator[tuple[int, Numbers]]:
        """A key may come once for each run. Setting one of its values to 0 removes that."""
        wanted = np.sort(_numbers(keys))
        for held, values in self.runs:
            starts = held.searchsorted(wanted)
            is_held = held.take(starts, mode="clip") == wanted
            found = wanted[is_held]
            ends = held.searchsorted(found, "right")
            for key, start, end in zip(found.tolist(), starts[is_held].tolist(), ends.tolist(), strict=True):
                yield key, values[start:end]


class Directory:
    def __init__(self, pages: Iterable[bytes] = ()) -> None:
        """From the saved pages, the newest first."""
        self.by_key, self.by_record = Multimap(), Multimap()
        settled, count, saved, held = Multimap(), 0, 0, 0
        for some in _bundles(pages):
            records, keys = np.frombuffer(b"".join(some), NUMBER).reshape(-1, 2).T
            page = np.repeat(np.arange(len(some)), [len(each) // 16 for each in some])
            distinct, firsts, places = np.unique(records, return_index=True, return_inverse=True)
            current = (page == page[firsts][places]) & ~settled.has(distinct)[places] & (keys != 0)
            settled.add(distinct, distinct)
            self._add(records[current], keys[current])
            count, saved, held = count + len(some), saved + len(keys), held + int(current.sum())
        self.is_wasteful = count > 1000 + saved // 500 or 2 * held < saved

    def keys_of(self, records: Iterable[int]) -> dict[int, set[int]]:
        found: dict[int, set[int]] = {}
        for record, keys in self.by_record.find(records):
            found.setdefault(record, set()).update(filter(None, keys.tolist()))
        return found

    def holders(self, keys: Iterable[int], most: int) -> dict[int, list[int]]:
        """The records that have each key, but no more than `most`."""
        found: dict[int, list[int]] = {}
        for key, records in self.by_key.find(keys):
            held = found.setdefault(key, [])
            first = records[:most].tolist()
            held += (records[records != 0][:most].tolist() if 0 in first else first)[: most - len(held)]
        return found

    def replace(self, old: Mapping[int, set[int]], new: Mapping[int, list[int]]) -> bytes:
        """Gives the records of `new` those keys in place of their `old` ones, and returns the page to save."""
        losers: dict[int, list[int]] = {}
        for record, keys in old.items():
            for key in keys:
                losers.setdefault(key, []).append(record)
        for key, records in self.by_key.find(losers):
            records[np.isin(records, _numbers(losers[key]))] = 0
        for _, lost in self.by_record.find(old):
            lost[:] = 0
        owners = np.repeat(_numbers(new), list(map(len, new.values())))
        gained = _numbers(chain.from_iterable(new.values()))
        self._add(owners, gained)
        emptied = _numbers(record for record in old if not new[record])
        return _page(owners, gained) + _page(emptied, np.zeros_like(emptied))

    def pages(self) -> Iterator[bytes]:
        """All that it holds, as few pages. A record's keys are all in one run, and stay on one page."""
        for records, keys in self.by_record.runs:
            cuts = records.searchsorted(records[PAIRS_A_PAGE::PAIRS_A_PAGE])
            for some, their in zip(np.split(records, cuts), np.split(keys, cuts), strict=True):
                yield _page(some[their != 0], their[their != 0])

    def _add(self, records: Numbers, keys: Numbers) -> None:
        self.by_key.add(keys, records)
        self.by_record.add(records, keys)


def _bundles(pages: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Sorting all pairs at once would take three times the memory that holding them does."""
    some, pairs = [], 0
    for page in pages:
        some.append(page)
        if (pairs := pairs + len(page) // 16) >= PAIRS_A_PAGE:
            yield some
            some, pairs = [], 0
    if pairs:
        yield some


def _page(records: Numbers, keys: Numbers) -> bytes:
    return np.column_stack((records, keys)).astype(NUMBER).tobytes()
