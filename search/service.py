"""The one search function, behind the portal's pages, its feeds and exports, and the API."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field

from harvest.models import LogHead, Record
from search.fields import BASIC_FACETS
from search.index.reader import Count, IndexUnavailable, Snapshot, snapshot
from search.query import plan
from search.query.parser import parse
from search.query.tree import EVERYTHING, Node, Range, all_of, sought
from search.scope import Scope, filters_of
from search.state import SearchState
from search.works.copies import best_copies

__all__ = ["IndexUnavailable", "Results", "search"]

# With fewer full matches than this, partial ones follow.
FEW = 10

Counts = dict[str, list[Count]]


@dataclass(frozen=True)
class Results:
    total: int = 0  # of full matches, which are also what the facets count
    records: list[Record] = field(default_factory=list)
    partial: list[Record] = field(default_factory=list)
    await_facets: Callable[[], Counts] = dict
    next_after: int | None = None
    query: Node = EVERYTHING
    index: Snapshot | None = None  # None while the portal has no records

    @property
    def facets(self) -> Counts:
        """They are counted on another thread, so ask for them last."""
        return self.await_facets()

    @property
    def repositories(self) -> set[int]:
        """Those with a copy among the results."""
        return {copy.repository_id for record in (*self.records, *self.partial) for copy in record.copies}


def search(state: SearchState, facets: Sequence[str] = BASIC_FACETS, with_partial: bool = True) -> Results:
    """Raises IndexUnavailable while a missing or damaged index is being rebuilt."""
    if not (index := current_index()):
        return Results(await_facets=lambda: {name: [] for name in facets})
    tree = parse(state.q)
    query = plan.matching(tree, state.q)
    scope, filters = Scope(index).of(state, query), filters_of(state)
    conditions = all_of([scope, *filters.values()])
    matches = all_of([query, conditions])
    counted = _meanwhile(lambda: _count(index, all_of([query, scope]), filters, facets)) if facets else dict

    offset, next_after, partial_ids = (state.page - 1) * state.size, None, []
    if state.after is not None:
        left, ids = index.hits(all_of([matches, Range("id", state.after + 1, None)]), state.size, sort="id")
        total, left = index.count(matches), left - len(ids)
    else:
        if state.sort == "relevance" and query != EVERYTHING:
            total, ids = index.hits(all_of([plan.ranked(query, state.q), conditions]), state.size, offset)
        else:
            total, ids = index.hits(matches, state.size, offset, "added" if state.sort == "relevance" else state.sort)
        left = total - offset - len(ids)
    if state.sort == "id" and ids and left > 0:
        next_after = ids[-1]
    is_few = total < min(FEW, state.size) and state.page == 1 and state.sort == "relevance"
    if with_partial and is_few and (looser := plan.loosened(tree, state.q)):
        best = index.hits(all_of([looser, conditions]), state.size).ids
        partial_ids = [pk for pk in best if pk not in ids][: state.size - len(ids)]

    records = best_copies([*ids, *partial_ids], matches)
    if state.sort == "relevance":  # the index knows titles only by their first words, in lower case
        records.sort(key=lambda record: record.description.title != state.q)
    partial = [record for record in records if partial_ids and not any(copy.pk in ids for copy in record.copies)]
    return Results(
        total=total,
        records=[record for record in records if record not in partial],
        partial=partial,
        await_facets=counted,
        next_after=next_after,
        query=query if any(sought(query)) else EVERYTHING,
        index=index,
    )


def _count(index: Snapshot, found: Node, filters: dict[str, Node], facets: Sequence[str]) -> Counts:
    counts = index.facets(all_of([found, *filters.values()]), [name for name in facets if name not in filters])
    # A facet's own choices do not narrow its counts, so that more values can be added to them.
    for name in set(facets) & set(filters):
        others = [node for other, node in filters.items() if other != name]
        counts |= index.facets(all_of([found, *others]), [name])
    return {name: counts[name] for name in facets}


def _meanwhile(count: Callable[[], Counts]) -> Callable[[], Counts]:
    """The engines work without the GIL, so ranking and counting take no longer than the slower of them."""
    thread = ThreadPoolExecutor(1)
    counting = thread.submit(copy_context().run, count)  # the context has the reader's language
    thread.shutdown(wait=False)
    return counting.result


def current_index() -> Snapshot | None:
    try:
        return snapshot()
    except IndexUnavailable:
        if LogHead.current():
            raise
        return None
