"""Turns the change log into what an index must delete and add, whatever its engine."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from search.changes import Changed, changed_records, records_by_id
from search.documents import document, merged
from search.fulltext.texts import Words, sizes_of, words_of
from search.works.copies import affected, merit

BATCH = 1000
TEXT_BYTES = 16_000_000


class Batch(NamedTuple):
    outdated: list[int]  # ids to delete, before the documents are added
    documents: list[dict[str, Any]]  # one for each work, under the id of its first copy
    position: int
    has_more: bool


def next_batch(position: int, known_until: int, head: int) -> Batch:
    """The changes after `position`, grouped into works. The index holds nothing logged after `known_until`."""
    waiting = changed_records(position, BATCH)
    changed = _within_text_limit(waiting)
    has_more = len(waiting) == BATCH or len(changed) < len(waiting)
    last = changed[-1].number if changed else 0
    end = last if has_more else max(head, last)
    group(changed, position, end)

    records = {each.id: each for each in changed}
    # A record's id is the number of its first change.
    work_of = affected([each.id for each in changed if each.id <= position], position, end)
    records |= {each.id: each for each in records_by_id([pk for pk in work_of if pk not in records])}
    texts = words_of([pk for pk, each in records.items() if pk != each.number])
    documents, works = [], dict[int, list[Changed]]()
    for pk, each in records.items():
        # Grouping may be ahead of this index, which meets a later work further down the log.
        if not each.about or (work_of.get(pk) or pk) > end:
            continue
        if work := work_of.get(pk):
            works.setdefault(work, []).append(each)
        else:
            fields = document(pk, each.repository, each.about, each.encoded)
            documents.append(fields | _full_text([each], texts) if pk in texts else fields)
    documents += [_work(work, copies, texts) for work, copies in works.items()]
    return Batch([pk for pk in records if pk <= known_until], documents, end, has_more)


def _within_text_limit(changed: list[Changed]) -> list[Changed]:
    """As many as reach `TEXT_BYTES` with the full texts of their works, which are indexed again with them."""
    older = [each.id for each in changed if each.id != each.number]
    if not older:  # as throughout a first harvest
        return changed
    work_of = affected(older, 0, 0)
    sizes: dict[int, int] = {}
    for pk, size in sizes_of([*{*older, *work_of}]).items():
        work = work_of.get(pk) or pk
        sizes[work] = max(size, sizes.get(work, 0))
    total = 0
    for count, each in enumerate(changed, 1):
        if (total := total + sizes.pop(work_of.get(each.id) or each.id, 0)) >= TEXT_BYTES:
            return changed[:count]
    return changed


def group(changed: list[Changed], after: int, until: int) -> None:
    from search.works.grouping import follow  # which loads NumPy

    follow(changed, after, until)


def _work(work: int, copies: list[Changed], texts: Mapping[int, Words]) -> dict[str, Any]:
    live = sorted(((each, each.about) for each in copies if each.about), key=lambda pair: merit(pair[1], pair[0].id))
    fields = merged([document(work, each.repository, about, each.encoded) for each, about in live])
    return fields | {"copy": [str(each.id) for each, _ in live]} | _full_text([each for each, _ in live], texts)


def _full_text(copies: list[Changed], texts: Mapping[int, Words]) -> dict[str, Any]:
    for each in copies:
        if each.id in texts and (text := texts[each.id].of(each.encoded)):
            return {"fulltext": [text], "has": "fulltext"}
    return {}
