"""When works reached the portal, in numbers of the change log.

The index knows a work by the number of its first copy's first change. So the works that arrived in a stretch of
the log are a range of ids, which no later harvest, cleaning, undo or copy can enter.
"""

import math

from django.db import connection
from django.db.models import Q

from harvest.models import Change, LogHead, Record
from search.index.reader import IndexUnavailable, Snapshot
from search.query.tree import Node, Not, Range, Value, all_of, any_of
from search.scope import MOST_WITHDRAWN, holding
from search.service import current_index

MOST_LATE = 50_000
MOST_WAITING = 10_000

# Written as the index `late_arrivals` is, so that the log is not scanned.
_LATE = """
    SELECT late.id, late.record_id, late.cause = 'harvest', (
        SELECT min(record_id) FROM works_copy WHERE work = late.record_id AND record_id <> late.record_id
    )
    FROM harvest_change late WHERE late.id >= %s AND late.kind = 'added' AND NOT (late.id = late.record_id)
    ORDER BY late.id LIMIT %s
"""


class Arrivals:
    """For one request. Stretches that are asked for in the order of their start take one query."""

    def __init__(self) -> None:
        self._late: list[tuple[int, int, bool, int | None]] = []
        self._since = math.inf

    def between(self, first: int, last: int) -> Node:
        """A record that was first listed as deleted, as a private one may be, arrives when it is released."""
        if first < self._since or len(self._late) == MOST_LATE:
            with connection.cursor() as cursor:
                cursor.execute(_LATE, [first, MOST_LATE])
                self._late, self._since = cursor.fetchall(), first
        released = tuple(
            record
            for number, record, is_harvested, other_copy in self._late
            if is_harvested and record < first <= number <= last and (other_copy or first) >= first
        )
        to_come = tuple(record for number, record, *_ in self._late if first <= record <= last < number)
        node = any_of([Range("id", first, last), Value("id", released)]) if released else Range("id", first, last)
        return all_of([node, Not(Value("id", to_come))]) if to_come else node


def hides_works(index: Snapshot, after: int, until: int) -> bool:
    """Whether a search may have missed a work that arrived in this stretch of the log and is still public.

    Until the index's next commit, search hides a work that has lost a copy, and the full text of one that was edited.
    Ask after searching, so that no change slips between.
    """
    waiting = Change.objects.filter(pk__gt=index.position).values_list("record", flat=True)
    survives = Q(record__as_copy__isnull=False) | Q(record__status=Record.Status.LIVE)
    hidden = []
    if removed := waiting.filter(survives, kind=Change.Kind.REMOVED)[:MOST_WITHDRAWN]:
        hidden.append(holding(removed))
    if index.has_full_text and (edited := waiting.filter(kind=Change.Kind.UPDATED)[:MOST_WAITING]):
        hidden.append(all_of([holding(edited), Value("has", ("fulltext",))]))
    if not hidden or after >= until:
        return False
    return index.count(all_of([any_of(hidden), Arrivals().between(after + 1, until)])) > 0


def position_now() -> int:
    """What a search could not find yet is still to come."""
    try:
        return index.position if (index := current_index()) else 0
    except IndexUnavailable:
        return LogHead.current()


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
        added = Change.objects.filter(record__in=set(waiting) - set(held), kind=Change.Kind.ADDED)
        self._missing = [number for number in added.values_list("pk", flat=True) if number <= index.position]

    def after(self, position: int) -> int:
        sure = min((number - 1 for number in self._missing if number > position), default=self.index.position)
        return max(position, sure)
