"""Our sets: each repository, each collection, `driver` and `openaire`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import connection

from harvest.bulk import select_in
from harvest.metadata.coar import TYPES
from harvest.metadata.description import Description
from harvest.models import Repository
from publish.oai.rows import Condition, Row
from search.models import Collection

GUIDELINE_SETS = {"driver": "Open Access DRIVERset", "openaire": "OpenAIRE"}
SMALL_COLLECTION = 10_000
_NOT_TEXT = {label for label, kind in TYPES.items() if kind.general != "literature"} - {"other"}
# A record that left a collection is no longer listed in it, but its harvesters hear of its deletion.
_MEMBER = "m.record_id = r.id AND (m.is_current OR r.status <> 'live')"


def all_sets() -> Iterator[tuple[str, str]]:
    """Each setSpec with its name."""
    yield from GUIDELINE_SETS.items()
    for parent, name, model in (("repository", "Repositories", Repository), ("collection", "Collections", Collection)):
        yield parent, name
        for slug, child in model.objects.order_by("slug").values_list("slug", "name"):
            yield f"{parent}:{slug}", child


def candidates(spec: str) -> list[Condition] | None:
    """What narrows the records to a set, or None if there is no such set. A header's setSpecs have the last word."""
    parent, _, slug = spec.partition(":")
    if spec in ("", "repository"):
        return []
    if spec in GUIDELINE_SETS:
        # A search of the encoded description spares decoding the records that cannot belong.
        contains = "instr(r.encoded, %s) > 0" if connection.vendor == "sqlite" else "position(%s in r.encoded) > 0"
        marks = [b'"access":"open"', b'"grants":'][: 1 if spec == "driver" else 2]
        return [Condition(" OR ".join(["r.status <> 'live'", *[contains] * len(marks)]), marks)]
    if parent == "repository" and (repository := Repository.objects.filter(slug=slug).first()):
        return [Condition("r.repository_id = %s", [repository.pk])]
    # A scalar subquery, unlike EXISTS, is never turned into a join that sorts the whole collection for each page.
    member = f"(SELECT 1 FROM search_membership m WHERE {_MEMBER} AND m.collection_id {{}} LIMIT 1) = 1"
    if spec == "collection":
        return [Condition(member.format("IS NOT NULL"))]
    if parent == "collection" and (collection := Collection.objects.filter(slug=slug).first()):
        conditions = [Condition(member.format("= %s"), [collection.pk])]
        if not collection.memberships.all()[SMALL_COLLECTION:].exists():
            # Sorting these few is quicker than walking all records in order.
            few = "r.id IN (SELECT record_id FROM search_membership WHERE collection_id = %s)"
            conditions.append(Condition(few, [collection.pk]))
        return conditions
    return None


def collection_specs(rows: Sequence[Row]) -> dict[int, list[str]]:
    """By record id."""
    specs = defaultdict(list)
    for record_id, slug in sorted(
        select_in(
            "SELECT r.id, c.slug FROM harvest_record r "
            f"JOIN search_membership m ON {_MEMBER} JOIN search_collection c ON c.id = m.collection_id WHERE r.id IN",
            [row.id for row in rows],
        )
    ):
        specs[record_id].append(f"collection:{slug}")
    return specs


def guideline_specs(description: Description | None) -> list[str]:
    # A tombstone keeps nothing to judge it by, and a harvester ignores the deletion of a record that it never had.
    if description is None:
        return ["driver", "openaire"]
    if description.access == "open":
        return ["openaire"] if description.type in _NOT_TEXT else ["driver", "openaire"]
    return ["openaire"] if description.grants else []
