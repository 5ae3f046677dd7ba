"""Searching the generation that serves. `Snapshot` is all that the portal's pages ask of an engine."""

from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from django.utils.translation import gettext as _

from search.fields import FACETS
from search.index.engine import EngineError, engine
from search.query.tree import EVERYTHING, Node, Value, Word, all_of

ANSWERS_REMEMBERED = 128

T = TypeVar("T")


class IndexUnavailable(EngineError):
    """Its text is for readers."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or _("The search index is being rebuilt. Please try again in a little while."))


class Hits(NamedTuple):
    total: int
    ids: list[int]


class Count(NamedTuple):
    value: Any
    count: int  # type: ignore[assignment]


class Snapshot(ABC):
    """The index, holding at least the changes up to `position`. Any call may raise `IndexUnavailable`."""

    def __init__(self, position: int) -> None:
        self.position = position
        self._answers: OrderedDict[Hashable, Any] = OrderedDict()

    def hits(self, node: Node, size: int, offset: int = 0, sort: str = "relevance") -> Hits:
        if node == EVERYTHING:  # a pass over the whole index, and what every front page asks
            return self._remembered(self._hits, node, size, offset, sort)
        return self._hits(node, size, offset, sort)

    @abstractmethod
    def _hits(self, node: Node, size: int, offset: int, sort: str) -> Hits: ...

    @abstractmethod
    def forms(self, word: Word) -> set[str]:
        """The spellings that the word finds."""

    @abstractmethod
    def frequency(self, word: Word) -> int:
        """Roughly how many documents match."""

    @property
    @abstractmethod
    def has_full_text(self) -> bool: ...

    def count(self, node: Node) -> int:
        return self.hits(node, 0, sort="id").total

    def facets(self, node: Node, names: Iterable[str], size: int | None = None) -> dict[str, list[Count]]:
        """The commonest values of each facet among the matches, with exact counts."""
        return dict(self._remembered(self._commonest, node, tuple(names), size))

    def values(self, node: Node, name: str, start: str, size: int) -> list[Count]:
        """Like `facets`, for the values that begin in one way."""
        holders = [Value(FACETS[name].field, (start,), is_prefix=True)] if start else []
        return self._remembered(self._commonest, all_of([node, *holders]), (name,), size, start)[name]

    def arrivals(self, node: Node, steps: int) -> list[Count]:
        """The matches in about so many ranges of ids: each range's last id, and how many it holds."""
        return self._remembered(self._arrivals, node, steps)

    def _remembered(self, ask: Callable[..., T], *arguments: Hashable) -> T:
        """The next page of a search has the same counts. Not `lru_cache`, which would keep old commits open."""
        key = ask.__name__, arguments
        if (answer := self._answers.pop(key, None)) is None:
            answer = ask(*arguments)
        self._answers[key] = answer
        if len(self._answers) > ANSWERS_REMEMBERED:
            self._answers.popitem(last=False)
        return answer

    def _arrivals(self, node: Node, steps: int) -> list[Count]:
        ends = [self.hits(node, 1, sort=sort).ids for sort in ("id", "added")]
        if not all(ends):
            return []
        [first], [last] = ends
        width = (last - first) // steps + 1
        histogram = {"histogram": {"field": "id", "interval": width, "min_doc_count": 1}}
        buckets = self._aggregate(node, {"ids": histogram})["ids"]["buckets"]
        return [Count(min(int(each["key"]) + width - 1, last), each["doc_count"]) for each in buckets]

    @abstractmethod
    def _aggregate(self, node: Node, requests: dict[str, Any]) -> dict[str, Any]:
        """Both engines take aggregations in the same form, and answer in the same form."""

    @abstractmethod
    def _terms(self, field: str, size: int, among: str | list[Any]) -> dict[str, Any]:
        """The request for a field's commonest values, among those in a list or those that begin with a text."""

    def _commonest(self, node: Node, names: Iterable[str], size: int | None, start: str = "") -> dict[str, list[Count]]:
        requests = {name: self._terms(FACETS[name].field, size or FACETS[name].size, start) for name in names}
        answers = self._aggregate(node, requests) if requests else {}
        counts = {name: _counts(answer) for name, answer in answers.items()}
        # Each segment or shard reports only its commonest values, so a sum may fall short.
        if unsure := [name for name, answer in answers.items() if answer.get("doc_count_error_upper_bound")]:
            counts |= self._recount(node, {name: [each.value for each in counts[name]] for name in unsure})
        return {name: sorted(found, key=lambda each: (-each.count, each.value)) for name, found in counts.items()}

    def _recount(self, node: Node, values: dict[str, list[Any]]) -> dict[str, list[Count]]:
        requests = {name: self._terms(FACETS[name].field, len(some), some) for name, some in values.items()}
        return {name: _counts(answer) for name, answer in self._aggregate(node, requests).items()}


def _counts(answer: dict[str, Any]) -> list[Count]:
    return [Count(bucket["key"], bucket["doc_count"]) for bucket in answer["buckets"]]


def snapshot() -> Snapshot:
    """The newest commit. Take one for a request, and ask it everything."""
    return engine().snapshot()
