"""Reading the works: which copies a record has, and which of them to show."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet

from harvest.bulk import select_in
from harvest.metadata.description import Description
from harvest.models import Record, Repository
from search.query.tree import EVERYTHING, And, Node, Not, Or, Range, Value

_ACCESS = {"open": 0, None: 1, "embargoed": 2, "restricted": 3}


def merit(about: Description, record_id: int) -> tuple[int, ...]:
    """Sorts the best copy first: the open one, the one with a file, the fuller one."""
    return _ACCESS.get(about.access, 4), not about.documents, not about.url, not about.abstract, record_id


def fits(node: Node, record: Record) -> bool | None:
    """Whether this one copy has the facet values that a query asks for. None where only the index can tell."""
    match node:
        case And(parts) | Or(parts):
            answers, decisive = {fits(part, record) for part in parts}, isinstance(node, Or)
            return decisive if decisive in answers else None if None in answers else not decisive
        case Not(part):
            return None if (answer := fits(part, record)) is None else not answer
        case Range("year", first, last):
            year = record.description.year
            return year is not None and (first is None or first <= year) and (last is None or year <= last)
        case Value(field, values, False) if (own := _facet_values(record).get(field)) is not None:
            return any(value in own for value in values)
    return None


def best_copies(ids: Iterable[int], wanted: Node = EVERYTHING) -> list[Record]:
    """The best live copy of each record's work, once each and in this order. Each has its `copies`, itself first."""
    return best_among(works_of(ids := list(ids)), ids, wanted)


def best_among(works: Mapping[int, list[Record]], ids: Iterable[int], wanted: Node = EVERYTHING) -> list[Record]:
    """The same, for one of several lists whose `works_of` were loaded together."""
    distinct = {works[pk][0].pk: works[pk] for pk in ids if pk in works}
    return [_best(copies, wanted) for copies in distinct.values()]


def works_of(ids: list[int]) -> dict[int, list[Record]]:
    """By each record's id, the live copies of its work, if it has any. The index may lag; the database does not."""
    if not ids:
        return {}
    # Raw, since building these queries would take longer than running them.
    sql = (
        "SELECT r.*, c.work AS work_id, c.name AS work_name FROM harvest_record r"
        " LEFT JOIN works_copy c ON c.record_id = r.id WHERE {} IN ({})"
    )
    found: dict[int, Any] = {each.pk: each for each in Record.objects.raw(sql.format("r.id", _marks(ids)), ids)}
    if shared := list({each.work_id for each in found.values() if each.work_id}):
        found |= {each.pk: each for each in Record.objects.raw(sql.format("c.work", _marks(shared)), shared)}
    live = [each for each in found.values() if each.status == Record.Status.LIVE]
    held = list({each.repository_id for each in found.values()}) or [0]
    sql = f"SELECT id, slug, name, base_url, is_sample FROM harvest_repository WHERE id IN ({_marks(held)})"
    by_id = {repository.pk: repository for repository in Repository.objects.raw(sql, held)}
    works: dict[int, list[Any]] = {}
    for each in live:
        each.repository = by_id[each.repository_id]
        works.setdefault(each.work_id or each.pk, []).append(each)
    return {pk: copies for pk in ids if pk in found and (copies := works.get(found[pk].work_id or pk))}


def copies_of(record: Record) -> list[Record]:
    """The live copies of a record's work with their repositories, best first."""
    name = getattr(record, "work_name", True)  # known, if it was loaded `with_works`
    return next((best.copies for best in best_copies([record.pk] if name else [])), [record])


def first_copies() -> QuerySet[Record]:
    """One live record for each work. Their ids are those of the index's documents."""
    return Record.objects.live().filter(Q(as_copy__work=None) | Q(as_copy__work=F("pk")))


def affected(record_ids: Sequence[int], after: int, until: int) -> dict[int, int | None]:
    """Those with a `Copy` among these records and the ones that arrived or regrouped in this stretch of the log.

    With all their other copies, and each with its work; None for one that is alone again.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT record_id, work FROM works_copy WHERE regrouped > %s AND regrouped <= %s"
            " UNION ALL SELECT record_id, work FROM works_copy WHERE record_id > %s AND record_id <= %s",
            [after, until] * 2,
        )
        found = dict(cursor.fetchall())
    found.update(select_in("SELECT record_id, work FROM works_copy WHERE record_id IN", record_ids))
    found.update(select_in("SELECT record_id, work FROM works_copy WHERE work IN", [*set(found.values()) - {None}]))
    return found


def _best(copies: list[Record], wanted: Node) -> Record:
    if len(copies) > 1:
        conditions = wanted.parts if isinstance(wanted, And) else (wanted,)
        # Where no copy meets them all, the repository that was asked for counts most.
        places = [part for part in conditions if isinstance(part, Value) and part.field == "repository"]

        def order(copy: Record) -> tuple[int, ...]:
            misses = (sum(fits(part, copy) is False for part in parts) for parts in (places, conditions))
            return *misses, *merit(copy.description, copy.pk)

        copies = sorted(copies, key=order)
    copies[0].copies = copies
    return copies[0]


def _facet_values(record: Record) -> dict[str, Sequence[object]]:
    about = record.description
    return {
        "repository": [record.repository.slug],
        "access": [about.access],
        "type": [about.type],
        "language": about.languages,
        "subject_heading": about.subjects,
        "creator_name": about.creators,
    }


def _marks(values: Sequence[int]) -> str:
    return ",".join(["%s"] * len(values))
