"""Which records have which keys, in the indexer's memory.

An indexed table would dirty a page of the database for each key, under the write lock that the harvest needs.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
            kept, places = older_values != 0, older_keys[older_values != 0].searchsorted(keys)
            keys, values = np.insert(older_keys[kept], places, keys), np.insert(older_values[kept], places, values)
        if len(keys):
            self.runs.append((keys, values))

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
    def __init__(self, pages: Sequence[bytes] = ()) -> None:
        self.by_key, self.by_record = Multimap(), Multimap()
        self.is_wasteful = False
        if pages:
            records, keys = np.frombuffer(b"".join(pages), NUMBER).reshape(-1, 2).T
            page = np.repeat(np.arange(len(pages), dtype=np.int32), [len(each) // 16 for each in pages])
            distinct, places = np.unique(records, return_inverse=True)
            newest = np.zeros(len(distinct), np.int32)
            np.maximum.at(newest, places, page)
            current = (page == newest[places]) & (keys != 0)
            self._add(records[current], keys[current])
            self.is_wasteful = len(pages) > 1000 + len(keys) // 500 or 2 * current.sum() < len(keys)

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


def _page(records: Numbers, keys: Numbers) -> bytes:
    return np.column_stack((records, keys)).astype(NUMBER).tobytes()
