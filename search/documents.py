"""What the index holds of a record. This runs once for every record harvested, so it builds nothing it can spare."""

from functools import lru_cache
from typing import Any

from harvest.metadata.description import Description
from search.fields import TEXT_FIELDS
from search.links.keys import link_keys
from search.text import fold, identifier_key, needs_folding, title_key

# Raise it with any change to the fields, to this module or to `search.text`: the index is then rebuilt.
VERSION = 7

MAX_TEXT = 20_000
MAX_VALUE = 300
MAX_NAMES = 3000
MAX_VALUES = 200
ID_BITS = 36
SINGLE = ("id", "date", "title_key")


def document(record_id: int, repository: str, about: Description, encoded: bytes) -> dict[str, Any]:
    if len(encoded) > MAX_TEXT:
        _clip(about)
    fields: dict[str, Any] = {"id": record_id, "repository": repository}
    if about.title:
        fields["title"] = [about.title, *about.other_titles]
        if key := title_key(about.title):
            fields["title_key"], fields["title_hash"] = key, identifier_key(key)
    elif about.other_titles:
        fields["title"] = about.other_titles
    if about.creators:
        fields["creator"] = fields["creator_name"] = about.creators
    if about.contributors:
        fields["creator"] = about.creators + about.contributors
    if about.subjects:
        fields["subject"] = fields["subject_heading"] = about.subjects
    if about.abstract:
        fields["abstract"] = [about.abstract]
    if about.source or about.publisher:
        fields["source"] = [*filter(None, (about.source, about.publisher))]
    identifiers = [about.doi, about.url]
    for name in about.identifiers:
        identifiers.append(name.partition(":")[2])
    if keys := [identifier_key(name) for name in identifiers if name]:
        fields["identifier"] = keys
    if about.relations or about.grants:
        fields["link"] = link_keys(about)
    if about.languages:
        fields["language"] = about.languages
    if about.type:
        fields["type"] = about.type
    if about.access:
        fields["access"] = about.access
    if about.year is not None:
        fields["year"] = about.year
        # The id breaks ties, so that pages sorted by date never overlap.
        date = about.year * 10_000 + _month_and_day(about.date)
        fields["date"] = (date << ID_BITS) + record_id % 2**ID_BITS
    if needs_folding(encoded):
        for name in TEXT_FIELDS.keys() & fields:
            fields[name] = [fold(text) if needs_folding(text.encode()) else text for text in fields[name]]
    return fields


def merged(copies: list[dict[str, Any]]) -> dict[str, Any]:
    """A work has every value of its copies, once. It is sorted as the first of them that can be."""
    fields: dict[str, Any] = {}
    for copy in copies:
        for name, value in copy.items():
            if name in SINGLE:
                fields.setdefault(name, value)
            else:
                fields.setdefault(name, {}).update(dict.fromkeys(value if isinstance(value, list) else [value]))
    return {name: value if name in SINGLE else list(value) for name, value in fields.items()}


@lru_cache(4096)
def _month_and_day(date: str | None) -> int:
    day = (date or "")[5:10].replace("-", "").ljust(4, "0")
    return int(day) if day.isdecimal() else 0


def _clip(about: Description) -> None:
    for name in ("title", "abstract", "source", "publisher", "doi", "url"):
        setattr(about, name, (getattr(about, name) or "")[:MAX_TEXT])
    for name in ("creators", "contributors", "subjects", "other_titles", "identifiers", "languages"):
        kept = getattr(about, name)[: MAX_NAMES if name == "creators" else MAX_VALUES]
        setattr(about, name, [value[:MAX_VALUE] for value in kept])
