"""Searching the generation that serves, one commit at a time."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import tantivy

from search.fields import SORTS
from search.index.embedded import folders
from search.index.embedded.compiler import Compiler, is_quick_to_repeat, literal
from search.index.embedded.schema import open_index
from search.index.engine import EngineError, engine_errors
from search.index.forms import beginning
from search.index.reader import Count, Hits, IndexUnavailable, Snapshot
from search.query.tree import Node, Value, Word

logger = logging.getLogger(__name__)


class Commit(Snapshot):
    def __init__(self, index: tantivy.Index, position: int) -> None:
        super().__init__(position)
        index.reload()
        self._searcher = index.searcher()
        self._compile = Compiler(index.schema, self._searcher)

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

    def forms(self, word: Word) -> set[str]:
        with _reported():
            return {form.text for form in self._compile.forms(word)}

    def frequency(self, word: Word) -> int:
        with _reported():
            return self._compile.frequency(word)

    @property
    def has_full_text(self) -> bool:
        return "fulltext" in self._compile.fields

    def _aggregate(self, node: Node, requests: dict[str, Any]) -> dict[str, Any]:
        with _reported():
            return self._searcher.aggregate(self._compile(node), requests)

    def _terms(self, field: str, size: int, among: str | list[Any]) -> dict[str, Any]:
        request: dict[str, Any] = {"field": field, "size": size, "segment_size": 3 * size}
        if among:
            request["include"] = beginning(among, literal) if isinstance(among, str) else among
        return {"terms": request}

    def _recount(self, node: Node, field: str, values: list[Any]) -> list[Count]:
        if not is_quick_to_repeat(node):
            # One pass over the matches, but also one over all the facet's values.
            return super()._recount(node, field, values)
        with _reported():
            query = self._compile(node)
            each = (self._compile(Value(field, (value,))).and_must_match(query) for value in values)
            totals: list[Any] = [self._searcher.search(narrowed, 1, order_by_field="id") for narrowed in each]
        return [Count(value, found.count) for value, found in zip(values, totals, strict=True)]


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
        folders.suspect()
        raise IndexUnavailable from error


class _Opened(NamedTuple):
    folder: Path
    engine: tantivy.Index
    snapshot: Snapshot


_opened: _Opened | None = None
_opening = threading.Lock()


def snapshot() -> Snapshot:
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
        _opened = _Opened(folder, index, Commit(index, progress.position))
    return _opened.snapshot


def _forget() -> None:
    global _opening
    _opening = threading.Lock()


os.register_at_fork(after_in_child=_forget)
