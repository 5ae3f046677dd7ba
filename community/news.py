"""What is new to an interest."""

import logging
from dataclasses import dataclass, field, replace

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import QueryDict

from community.arrivals import Arrivals
from community.models import Interest
from harvest.models import Record
from search.forms import SearchForm
from search.index.reader import IndexUnavailable, Snapshot
from search.models import Collection
from search.query.tree import EVERYTHING, Node, all_of
from search.scope import Scope
from search.state import SearchState
from search.works.copies import best_among, works_of

logger = logging.getLogger(__name__)


@dataclass
class News:
    """The works that are new to one interest, newest first."""

    interest: Interest
    total: int = 0
    ids: list[int] = field(default_factory=list)
    matches: Node = EVERYTHING
    is_outdated: bool = False  # it is no longer a valid search: its collection is gone, say
    has_failed: bool = False  # the engine could not run it this time
    records: list[Record] = field(default_factory=list)  # see `with_records`


def interests_of(reader_id: int | None) -> QuerySet[Interest]:
    mine = Interest.objects.filter(reader=reader_id)
    return mine.select_related("community").prefetch_related("community__collections")


class NewsFinder:
    """For one page or digest. It asks the database no more for many interests than for a few."""

    def __init__(self, index: Snapshot | None) -> None:
        self._scope = Scope(index) if index else None
        self._arrivals, self._collections = Arrivals(), Collection.slugs()

    def search_of(self, interest: Interest) -> SearchState | None:
        """None for a community without collections. Raises ValidationError if the search is no longer valid."""
        if interest.community:
            return SearchState(collection=scope) if (scope := interest.community.scope) else None
        form = SearchForm(QueryDict(interest.parameters), collections=self._collections)
        if not form.is_valid():
            raise ValidationError(form.errors.as_text())
        return form.state()

    def news(self, interest: Interest, size: int, after: int = 0, until: int | None = None, offset: int = 0) -> News:
        """A fault of this one search is noted in the answer. Raises IndexUnavailable if no search would work."""
        try:
            state = self.search_of(interest)
        except ValidationError:
            return News(interest, is_outdated=True)
        if not (state and self._scope):
            return News(interest)
        index = self._scope.index
        first, last = max(after, interest.since) + 1, index.position if until is None else min(until, index.position)
        if first > last:
            return News(interest)
        matches = self._scope.matches(state)
        try:
            total, ids = index.hits(all_of([matches, self._arrivals.between(first, last)]), size, offset, "added")
        except IndexUnavailable:
            index.count(EVERYTHING)  # raises, unless the fault is this search's own
            logger.warning("The search of interest %s failed.", interest.pk)
            return News(interest, has_failed=True)
        return News(interest, total, ids, matches)


def with_records(news: list[News]) -> list[News]:
    works = works_of([pk for each in news for pk in each.ids])
    return [replace(each, records=best_among(works, each.ids, each.matches)) for each in news]
