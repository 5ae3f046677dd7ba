"""The one search function, behind the portal's pages, its feeds and exports, and the API."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field

from django.db import connection

from harvest.models import Change, LogHead, Record
from search.fields import BASIC_FACETS, FACETS
from search.fulltext.lapsed import by_usable_text
from search.index.reader import Count, IndexUnavailable, Snapshot, snapshot
from search.models import Collection
from search.query import plan
from search.query.parser import parse, parse_years, saved_query
from search.query.tree import EVERYTHING, NOTHING, Node, Not, Range, Value, all_of, any_of, sought
from search.state import SearchState
from search.text import title_key
from search.works.copies import best_copies

__all__ = ["IndexUnavailable", "Results", "search"]

# With fewer full matches than this, partial ones follow.
FEW = 10
MOST_WITHDRAWN = 10_000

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
    scope, filters = _scope(state, query, index), _filters(state)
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
    if with_partial and is_few and (looser := plan.loosened(tree)):
        best = index.hits(all_of([looser, conditions]), state.size).ids
        partial_ids = [pk for pk in best if pk not in ids][: state.size - len(ids)]

    records = hydrate([*ids, *partial_ids], matches)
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


def hydrate(ids: Iterable[int], wanted: Node = EVERYTHING) -> list[Record]:
    """For each work, its best live copy with the facet values `wanted`. The index may lag; the database does not."""
    return best_copies(ids, wanted)


def holding(record_ids: Iterable[int]) -> Node:
    """The works of which these records are copies."""
    ids = tuple(record_ids)
    return any_of([Value("id", ids), Value("copy", tuple(map(str, ids)))])


def matches_of(state: SearchState, index: Snapshot) -> Node:
    """What `search` counts."""
    query = plan.matching(parse(state.q), state.q)
    return all_of([query, _scope(state, query, index), *_filters(state).values()])


def _scope(state: SearchState, query: Node, index: Snapshot) -> Node:
    """What a search looks among, before its words and filters."""
    parts = [still_public(index), by_usable_text(query, index)]
    if state.collection:
        saved = Collection.objects.filter(slug__in=state.collection.split(",")).values_list("query", flat=True)
        parts.append(any_of(map(saved_query, saved)))
    if state.starts:
        parts.append(Value("title_key", (title_key(state.starts),), is_prefix=True))
    return all_of(parts)


def still_public(index: Snapshot) -> Node:
    """Rules out what was removed since the index's last commit, so that no count or facet value betrays it.

    A work goes with any of its copies, whose words it holds, and is back with the next commit.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT record_id FROM harvest_change WHERE id > %s AND kind = %s LIMIT %s",
            [index.position, Change.Kind.REMOVED.value, MOST_WITHDRAWN],
        )
        removed = tuple(row[0] for row in cursor.fetchall())
    return Not(holding(removed)) if removed else EVERYTHING


def _filters(state: SearchState) -> dict[str, Node]:
    filters: dict[str, Node] = {}
    for name, facet in FACETS.items():
        if values := state.chosen(name):
            years = (parse_years(value) or NOTHING for value in values)
            filters[name] = any_of(years) if name == "year" else Value(facet.field, tuple(values))
    return filters
