"""What a search looks among, besides its words: the database has a say in that, since the index may lag."""

from collections.abc import Iterable
from functools import cached_property

from django.db import connection

from harvest.models import Change
from search.fields import FACETS
from search.fulltext.lapsed import by_usable_text, texts_in_doubt
from search.index.reader import Snapshot
from search.models import Collection
from search.query import plan
from search.query.parser import parse, parse_years, saved_query
from search.query.tree import EVERYTHING, NOTHING, Node, Not, Value, all_of, any_of, sought
from search.state import SearchState
from search.text import title_key

MOST_WITHDRAWN = 10_000


class Scope:
    """For one request. However many searches that makes, the database is asked each thing once."""

    def __init__(self, index: Snapshot) -> None:
        self.index = index

    def of(self, state: SearchState, query: Node) -> Node:
        """All but the words and the filters."""
        parts = [self._public]
        if any(sought(query)) and self.index.has_full_text:
            parts.append(by_usable_text(query, self._texts_in_doubt))
        if state.collection:
            slugs = [slug for slug in state.collection.split(",") if slug in self._collections]
            parts.append(any_of(saved_query(self._collections[slug]) for slug in slugs))
        if state.starts:
            key = title_key(state.starts)  # empty for mere punctuation, which begins no title's key
            parts.append(Value("title_key", (key,), is_prefix=bool(key)))
        return all_of(parts)

    def matches(self, state: SearchState) -> Node:
        """What `service.search` counts."""
        query = plan.matching(parse(state.q), state.q)
        return all_of([query, self.of(state, query), *filters_of(state).values()])

    @cached_property
    def _public(self) -> Node:
        return still_public(self.index)

    @cached_property
    def _texts_in_doubt(self) -> list[Value]:
        return texts_in_doubt(self.index)

    @cached_property
    def _collections(self) -> dict[str, str]:
        return dict(Collection.objects.order_by().values_list("slug", "query"))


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


def holding(record_ids: Iterable[int]) -> Node:
    """The works of which these records are copies."""
    ids = tuple(record_ids)
    return any_of([Value("id", ids), Value("copy", tuple(map(str, ids)))])


def filters_of(state: SearchState) -> dict[str, Node]:
    filters: dict[str, Node] = {}
    for name, facet in FACETS.items():
        if values := state.chosen(name):
            years = (parse_years(value) or NOTHING for value in values)
            filters[name] = any_of(years) if name == "year" else Value(facet.field, tuple(values))
    return filters
