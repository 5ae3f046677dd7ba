"""The terms under which the index holds what a record links to. The indexer calls this, so it stays light."""

from harvest.metadata.description import Description
from harvest.metadata.relations import KINDS
from search.text import identifier_key

MOST_RELATIONS = 500
RELATED = "related"  # the kind of a relation that states none
ALL_KINDS = (*KINDS, RELATED)
_FUNDERS = {"european commission": "ec"}


def link_keys(about: Description) -> list[int]:
    keys = [link_key(kind, relation) for relation, kind in relations_of(about)]
    return keys + [grant_key(grant) for grant in about.grants[:MOST_RELATIONS]] if about.grants else keys


def relations_of(about: Description) -> list[tuple[str, str]]:
    """Those that can name one work, each with its kind. Every article of a journal has its ISSN."""
    kinds = about.relation_kinds
    return [(each, kinds.get(each, RELATED)) for each in about.relations[:MOST_RELATIONS] if each[:5] != "issn:"]


def link_key(kind: str, identifier: str) -> int:
    return identifier_key(f"{kind} {plain(identifier)}")


def plain(identifier: str) -> str:
    """One spelling of a "scheme:value": an address is the same with either scheme and without its last slash."""
    if identifier.startswith("url:"):
        identifier = "url:" + identifier.partition("://")[2].rstrip("/")
    return identifier.lower()


def grant_key(grant: str) -> int:
    """By funder and number, since many leave out the programme."""
    parts = grant.lower().split("/")
    return identifier_key(f"grant {_FUNDERS.get(parts[0], parts[0])} {parts[-1]}")
