from collections import defaultdict

from django.db.models import F, Q

from harvest.metadata import Cleaner
from harvest.models import Repository
from harvest.quality.models import RuleSet, ValueMapping

StoredRules = list[dict[str, str]]


def rules_of(repository: Repository) -> StoredRules:
    return RuleSet.objects.filter(repository=repository).values_list("rules", flat=True).first() or []


def cleaner_for(repository: Repository, rules: StoredRules | None = None) -> Cleaner:
    """How this repository's metadata is cleaned now, or would be by `rules`. The result never touches the database."""
    from harvest.metadata.rules import Rule, RuleBook  # most commands clean nothing

    mappings: dict[str, dict[str, str]] = defaultdict(dict)
    in_force = ValueMapping.objects.filter(Q(repository=None) | Q(repository=repository))
    # The repository's own come last, and so win.
    for mapping in in_force.order_by(F("repository_id").asc(nulls_first=True), "pk"):
        mappings[mapping.field][mapping.value] = mapping.meaning
    return RuleBook([Rule(**rule) for rule in (rules_of(repository) if rules is None else rules)], mappings)
