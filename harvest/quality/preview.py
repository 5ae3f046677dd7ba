"""What a change of rules would do to real records."""

from typing import NamedTuple

from harvest.metadata.description import Description, Dropped
from harvest.models import Record, Repository
from harvest.oai.xml import parse_element
from harvest.quality.cleaners import StoredRules, cleaner_for

SAMPLE_SIZE = 500


class Effect(NamedTuple):
    record: Record
    before: Description | Dropped
    after: Description | Dropped


def preview(repository: Repository, rules: StoredRules, identifier: str = "") -> list[Effect]:
    """For the record with that OAI identifier, or else for the oldest and the newest of the primary store."""
    originals = (
        repository.primary_store.originals.filter(is_deleted=False).select_related("record").defer("record__encoded")
    )
    if identifier:
        sample = list(originals.filter(record__public_id=Record.public_id_for(repository.slug, identifier)))
    else:
        half = SAMPLE_SIZE // 2
        sample = list(dict.fromkeys([*originals.order_by("pk")[:half], *originals.order_by("-pk")[:half]]))
    before, after = cleaner_for(repository), cleaner_for(repository, rules)
    roots = [parse_element(original.xml) for original in sample]
    return list(map(Effect, [original.record for original in sample], before(roots), after(roots)))
