"""Searching the generation that serves, one commit at a time."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import tantivy

from search.fields import FACETS, SORTS
from search.index.embedded import folders
from search.index.embedded.compiler import Compiler, literal
from search.index.embedded.schema import open_index
from search.index.engine import EngineError, engine_errors
from search.index.forms import beginning
from search.index.reader import Count, Hits, IndexUnavailable, Snapshot
from search.query.tree import Node, Value, Word, all_of, any_of

# Each match is tested against each filter. Beyond this, one pass over all of a facet's values is quicker.
MOST_FILTERS = 50

logger = logging.getLogger(__name__)


class Commit(Snapshot):
    def __init__(self, index: tantivy.Index, position: int) -> None:
        super().__init__(position)
        index.reload()
        self._searcher = index.searcher()
        self._compile = Compiler(index, self._searcher)

    def _hits(self, node: Node, size: int, offset: int, sort: str) -> Hits:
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
        request: dict[str, Any] = {"field": field, "size": size, "segment_size": 2 * size}
        if among:
            request["include"] = beginning(among, literal) if isinstance(among, str) else among
        return {"terms": request}

    def _recount(self, node: Node, values: dict[str, list[Any]]) -> dict[str, list[Count]]:
        holders = all_of([node, any_of(Value(FACETS[name].field, tuple(some)) for name, some in values.items())])
        if sum(map(len, values.values())) > MOST_FILTERS:
            return super()._recount(holders, values)
        filters = {
            f"{name}{number}": {"filter": f"{FACETS[name].field}:{_quoted(value)}"}
            for name, some in values.items()
            for number, value in enumerate(some)
        }
        answers = self._aggregate(holders, filters)
        return {
            name: [Count(value, answers[f"{name}{number}"]["doc_count"]) for number, value in enumerate(some)]
            for name, some in values.items()
        }


def _quoted(value: object) -> str:
    """A filter is written in Tantivy's query language, where these two are all that is special within quotes."""
    return '"{}"'.format(str(value).replace("\\", "\\\\").replace('"', '\\"'))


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
