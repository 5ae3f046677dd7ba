"""What is new to the portal.

The index knows a work by the number of its first copy's first change. So the works that arrived between two
entries of the change log are a range of ids, which no later harvest, cleaning, undo or copy can enter.
"""

import logging
from dataclasses import dataclass, field
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import QueryDict

from community.models import Interest
from harvest.models import Record
from search.forms import SearchForm
from search.index.reader import IndexUnavailable, Snapshot
from search.query.tree import EVERYTHING, Node, Range, Value, all_of
from search.service import hydrate, matches_of
from search.state import SearchState

MOST_WAITING = 10_000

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
        total, ids = index.hits(all_of([matches, Range("id", first, last)]), size, offset, "added")
    except IndexUnavailable:
        index.count(EVERYTHING)  # raises, unless the fault is this search's own
        logger.warning("The search of interest %s failed.", interest.pk)
        return News(interest, has_failed=True)
    return News(interest, total, ids, matches)


class Horizon:
    """How far the index is sure to hold every work.

    That may be short of its position: it takes records in the order of their last change, so one that changed
    again before its turn comes after others that arrived later. Raises IndexUnavailable if it is far behind.
    """

    def __init__(self, index: Snapshot) -> None:
        self.index = index
        changed = Record.objects.live().filter(last_change__gt=index.position, pk__lte=index.position)
        waiting = tuple(changed.order_by("last_change").values_list("pk", flat=True)[: MOST_WAITING + 1])
        if len(waiting) > MOST_WAITING:
            raise IndexUnavailable
        held = index.hits(Value("id", waiting), len(waiting), sort="id").ids if waiting else []
        self._missing = set(waiting) - set(held)

    def after(self, position: int) -> int:
        sure = min((pk - 1 for pk in self._missing if pk > position), default=self.index.position)
        return max(position, sure)
