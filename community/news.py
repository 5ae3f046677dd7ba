"""What is new to an interest."""

import logging
from dataclasses import dataclass, field
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import QueryDict

from community.arrivals import arrived
from community.models import Interest
from harvest.models import Record
from search.forms import SearchForm
from search.index.reader import IndexUnavailable, Snapshot
from search.query.tree import EVERYTHING, Node, all_of
from search.service import hydrate, matches_of
from search.state import SearchState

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

    @cached_property
    def records(self) -> list[Record]:
        return hydrate(self.ids, self.matches)


def interests_of(reader_id: int | None) -> QuerySet[Interest]:
    mine = Interest.objects.filter(reader=reader_id)
    return mine.select_related("community").prefetch_related("community__collections")


def search_of(interest: Interest) -> SearchState | None:
    """None for a community without collections. Raises ValidationError if the search is no longer valid."""
    if interest.community:
        return SearchState(collection=scope) if (scope := interest.community.scope) else None
    form = SearchForm(QueryDict(interest.parameters))
    if not form.is_valid():
        raise ValidationError(form.errors.as_text())
    return form.state()


def news_for(
    interest: Interest, index: Snapshot | None, size: int, after: int = 0, until: int | None = None, offset: int = 0
) -> News:
    """A fault of this one search is noted in the answer. Raises IndexUnavailable if no search would work."""
    try:
        state = search_of(interest)
    except ValidationError:
        return News(interest, is_outdated=True)
    if not (state and index):
        return News(interest)
    first, last = max(after, interest.since) + 1, index.position if until is None else min(until, index.position)
    if first > last:
        return News(interest)
    matches = matches_of(state, index)
    try:
        total, ids = index.hits(all_of([matches, arrived(first, last)]), size, offset, "added")
    except IndexUnavailable:
        index.count(EVERYTHING)  # raises, unless the fault is this search's own
        logger.warning("The search of interest %s failed.", interest.pk)
        return News(interest, has_failed=True)
    return News(interest, total, ids, matches)
