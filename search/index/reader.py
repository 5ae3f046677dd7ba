"""Searching the generation that serves. `Snapshot` is all that the rest of the portal asks of an engine."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from django.utils.translation import gettext as _

from search.fields import FACETS, SORTS
from search.index import folders
from search.index.compiler import Compiler, beginning, is_quick_to_repeat
from search.index.engine import EngineError, engine_errors, open_index
from search.query.tree import EVERYTHING, Node, Value, Word, all_of

logger = logging.getLogger(__name__)


class IndexUnavailable(EngineError):
    def __init__(self) -> None:
        super().__init__(_("The search index is being rebuilt. Please try again in a little while."))


class Hits(NamedTuple):
    total: int
    ids: list[int]


class Count(NamedTuple):
    value: Any
    count: int  # type: ignore[assignment]


class Snapshot:
    """The index as of one commit."""

    def __init__(self, index: tantivy.Index, position: int) -> None:
        index.reload()
        self.position = position
        self._searcher = index.searcher()
        self._compile = Compiler(index.schema, self._searcher)
        self._overall: dict[tuple[str, int | None], list[Count]] = {}

    def hits(self, node: Node, size: int, offset: int = 0, sort: str = "relevance") -> Hits:
        order = SORTS[sort]
        with _reported():
            found = self._searcher.search(
                self._compile(node),
                max(size, 1),  # a limit of 0 panics
                offset=offset,
                order_by_field=order.field,
                order=tantivy.Order.Desc if order.descending else tantivy.Order.Asc,
            )
            ids: list[Any] = self._searcher.fast_field_values("id", [address for _, address in found.hits[:size]])
        return Hits(found.count, ids)  # type: ignore[attr-defined]

    def count(self, node: Node) -> int:
        return self.hits(node, 0, sort="id").total

    def facets(self, node: Node, names: Iterable[str], size: int | None = None) -> dict[str, list[Count]]:
        """The commonest values of each facet among the matches, with exact counts."""
        if node != EVERYTHING:
            return self._aggregate(node, names, size)
        # The costliest counts are also those most asked for.
        if missing := [name for name in names if (name, size) not in self._overall]:
            self._overall |= {(name, size): counts for name, counts in self._aggregate(node, missing, size).items()}
        return {name: self._overall[name, size] for name in names}

    def values(self, node: Node, name: str, start: str, size: int) -> list[Count]:
        """Like `facets`, for the values that begin in one way."""
        return self._aggregate(node, [name], size, start)[name]

    def arrivals(self, node: Node, steps: int) -> list[Count]:
        """The matches in about so many ranges of ids: each range's last id, and how many it holds."""
        ends = [self.hits(node, 1, sort=sort).ids for sort in ("id", "added")]
        if not ends[0]:
            return []
        [first], [last] = ends
        width = (last - first) // steps + 1
        histogram = {"histogram": {"field": "id", "interval": width, "min_doc_count": 1}}
        with _reported():
            buckets = self._searcher.aggregate(self._compile(node), {"ids": histogram})["ids"]["buckets"]
        return [Count(min(int(each["key"]) + width - 1, last), each["doc_count"]) for each in buckets]

    def forms(self, word: Word) -> set[str]:
        with _reported():
            return {form.text for form in self._compile.forms(word)}

    def frequency(self, word: Word) -> int:
        with _reported():
            return self._compile.frequency(word)

    def _aggregate(self, node: Node, names: Iterable[str], size: int | None, start: str = "") -> dict[str, list[Count]]:
        if not (names := list(names)):
            return {}
        among = beginning(start) if start else None
        holders = [Value(FACETS[name].field, (start,), is_prefix=True) for name in names if start]
        counts = {}
        with _reported():
            query = self._compile(all_of([node, *holders]))
            requests = {name: _terms(name, size or FACETS[name].size, among) for name in names}
            for name, answer in self._searcher.aggregate(query, requests).items():
                found = _counts(answer)
                # Each segment reports only its commonest values, so a sum may fall short.
                if answer.get("doc_count_error_upper_bound"):
                    found = self._recount(node, name, [each.value for each in found])
                counts[name] = sorted(found, key=lambda each: (-each.count, each.value))
        return counts

    def _recount(self, node: Node, name: str, values: list[str]) -> list[Count]:
        query = self._compile(node)
        if not is_quick_to_repeat(node):
            # One pass over the matches, but also one over all the facet's values.
            return _counts(self._searcher.aggregate(query, {name: _terms(name, len(values), values)})[name])
        each = (self._compile(Value(FACETS[name].field, (value,))).and_must_match(query) for value in values)
        totals: list[Any] = [self._searcher.search(narrowed, 1, order_by_field="id") for narrowed in each]
        return [Count(value, found.count) for value, found in zip(values, totals, strict=True)]


def _terms(name: str, size: int, among: str | list[str] | None) -> dict[str, Any]:
    request = {"field": FACETS[name].field, "size": size, "segment_size": 3 * size}
    return {"terms": request | {"include": among} if among else request}


def _counts(answer: dict[str, Any]) -> list[Count]:
    return [Count(bucket["key"], bucket["doc_count"]) for bucket in answer["buckets"]]


@contextmanager
def _reported() -> Iterator[None]:
    try:
        with engine_errors():
            yield
    except IndexUnavailable:
        raise
    except EngineError as error:
        # Not the error's text, which may quote what a reader typed.
        logger.error("The search index failed (%s). The indexer will verify it.", type(error.__cause__).__name__)
        with suppress(OSError):
            folders.suspicion().touch()
        raise IndexUnavailable from error


class _Opened(NamedTuple):
    folder: Path
    engine: tantivy.Index
    snapshot: Snapshot


_opened: _Opened | None = None
_opening = threading.Lock()


def snapshot() -> Snapshot:
    """The newest commit. Take one for a request, and ask it everything."""
    with _opening, _reported():
        try:
            return _newest()
        except ValueError:  # the generation may have been replaced and removed just as we opened it
            return _newest()


def _newest() -> Snapshot:
    global _opened
    if not (progress := folders.read_progress()):
        raise IndexUnavailable
    folder = folders.root() / progress.generation
    if not _opened or (_opened.folder, _opened.snapshot.position) != (folder, progress.position):
        index = _opened.engine if _opened and _opened.folder == folder else open_index(folder)
        _opened = _Opened(folder, index, Snapshot(index, progress.position))
    return _opened.snapshot


def _forget() -> None:
    global _opening
    _opening = threading.Lock()


os.register_at_fork(after_in_child=_forget)
