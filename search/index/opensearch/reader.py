"""Searching through the alias that serves."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

from django.utils.translation import gettext as _
from xxhash import xxh3_64_hexdigest

from search.fields import SORTS, TEXT_FIELDS
from search.index.engine import EngineError, Progress
from search.index.forms import USUAL_FIELDS, beginning, inflections, is_english, root_of, sharing
from search.index.opensearch.client import Client, Refusal, client
from search.index.opensearch.compiler import Compiler, Query, literal
from search.index.opensearch.indices import index_name, read_progress
from search.index.reader import Hits, IndexUnavailable, Snapshot
from search.query.tree import Node, Word
from search.text import stems, with_and_without_article

SEARCH_SECONDS = 15
# After a wait in vain, requests are answered at once for this long. Else they would take up every thread.
REST_SECONDS = 5
LONG_WAIT_SECONDS = 1
LOG_SECONDS = 60
JOINTS = ("", "e", "i", "l", "il")
SUFFIXES = (
    *("", "al", "ance", "ancy", "ant", "ate", "ation", "ational", "ative", "ator", "able", "ability", "ably"),
    *("alism", "ality", "alize", "alization", "ence", "ency", "ent", "er", "ible", "ibility", "ibly", "ic", "ical"),
    *("icity", "icate", "ication", "ion", "ional", "ism", "ist", "ity", "ive", "ivity", "ize", "izer", "ization"),
    *("ment", "ous", "osity"),
)

logger = logging.getLogger(__name__)


class Refreshed(Snapshot):
    """OpenSearch may be ahead of `position`, and never behind it."""

    def _hits(self, node: Node, size: int, offset: int, sort: str) -> Hits:
        order = SORTS[sort]
        # The id breaks ties, so that pages never overlap.
        keys = {"id": "asc"} | {order.field or "_score": "desc" if order.descending else "asc"}
        request = {"size": size, "from": offset, "track_total_hits": True, "stored_fields": "_none_"}
        if size:
            request["sort"] = [{name: keys[name]} for name in reversed(keys)]
        found = self._search(self._compile(node, is_scored=not order.field), request, node)["hits"]
        return Hits(found["total"]["value"], [hit["sort"][-1] for hit in found.get("hits", ())])

    def forms(self, word: Word) -> set[str]:
        if word.field and not TEXT_FIELDS[word.field].is_stemmed:
            return {word.text}
        return set(_likely_forms(word.text) if is_english(word.text) else with_and_without_article(word.text))

    def frequency(self, word: Word) -> int:
        return self.count(word)

    @property
    def has_full_text(self) -> bool:
        return "fulltext" in self._optional_fields

    @cached_property
    def _optional_fields(self) -> list[str]:
        return [
            name
            for name in TEXT_FIELDS
            if name not in USUAL_FIELDS
            and self._search({"term": {"has": name}}, {"size": 0, "terminate_after": 1})["hits"]["total"]["value"]
        ]

    def _aggregate(self, node: Node, requests: dict[str, Any]) -> dict[str, Any]:
        return self._search(self._compile(node), {"size": 0, "aggs": requests}, node)["aggregations"]

    def _terms(self, field: str, size: int, among: str | list[Any]) -> dict[str, Any]:
        request: dict[str, Any] = {"field": field, "size": size, "shard_size": 3 * size}
        if among:
            request["include"] = beginning(among, literal) if isinstance(among, str) else among
        return {"terms": request}

    def _compile(self, node: Node, is_scored: bool = False) -> Query:
        query = Compiler(self._optional_fields, is_scored)(node)
        return query if is_scored else {"constant_score": {"filter": query}}

    def _search(self, query: Query, request: dict[str, Any], node: Node | None = None) -> dict[str, Any]:
        # Replicas score a little differently, so all pages of a search go to the same ones.
        options = f"allow_partial_search_results=false&preference=q{xxh3_64_hexdigest(repr(node).encode())}"
        with _reported():
            return client().send(
                "POST", f"{index_name()}/_search?{options}", request | {"query": query}, SEARCH_SECONDS
            )


@lru_cache(maxsize=1024)
def _likely_forms(word: str) -> list[str]:
    """For highlights only. OpenSearch does not tell which forms it holds, so we try the endings of English."""
    [stem] = stems([word])
    bases = sharing(stem, [root_of(stem) + joint + suffix for joint in JOINTS for suffix in SUFFIXES])
    roots = {stem, root_of(stem), *bases, *(base.rstrip("ey") for base in bases)}
    guesses = {form + more for root in roots for form in inflections(root) for more in ("", "s", "ly")}
    return sharing(stem, [word, *guesses])


class _Outage:
    rests_until = logs_after = 0.0


def _unreachable() -> IndexUnavailable:
    return IndexUnavailable(_("The search engine is not answering. Please try again in a little while."))


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        if (now := time.monotonic()) > _Outage.logs_after:
            _Outage.logs_after = now + LOG_SECONDS
            logger.error("A search failed: %s", error.kind if isinstance(error, Refusal) else error)
        if isinstance(error, Refusal) and error.status == 400:
            raise IndexUnavailable(
                _("The search engine could not run this search. Please try a shorter one.")
            ) from error
        raise _unreachable() from error


def snapshot() -> Snapshot:
    if (began := time.monotonic()) < _Outage.rests_until:
        raise _unreachable()
    try:
        with _reported():
            progress = read_progress()
    except IndexUnavailable:
        if time.monotonic() - began > LONG_WAIT_SECONDS:
            _Outage.rests_until = time.monotonic() + REST_SECONDS
        raise
    if not progress:
        raise IndexUnavailable
    return _snapshot(client(), progress)


@lru_cache(maxsize=1)
def _snapshot(client: Client, progress: Progress) -> Snapshot:
    """The same one until the next commit, for the counts that it remembers."""
    return Refreshed(progress.position)
