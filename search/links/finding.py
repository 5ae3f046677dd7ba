"""A work's links, sorted into the groups that its page and the API show."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode

from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django_stubs_ext import StrOrPromise

from harvest.metadata.links import link_to
from harvest.models import Record
from search.index.reader import IndexUnavailable, Snapshot, snapshot
from search.labels import label, title_of
from search.links.keys import RELATED, grant_key, plain
from search.links.neighbours import Neighbour, incoming, outgoing
from search.query.parser import MAX_LENGTH
from search.query.tree import Value, all_of
from search.scope import still_public
from search.ways import MOST_DOCUMENTS, Way

GROUPS = {
    "dataset": _("Data sets"),
    "software": _("Software"),
    "publication": _("Publications"),
    "supplement": _("Supplements"),
    "supplement-to": _("Supplement to"),
    "version": _("Other versions"),
    "part-of": _("Part of"),
    "has-part": _("Contains"),
    "cites": _("Cites"),
    "cited-by": _("Cited by"),
    RELATED: _("Related"),
    "project": _("Projects"),
    "file": _("Files"),
}
MATERIALS = ("dataset", "software")
MOST_PROJECTS = 20
SHOWN = 5


class Link(NamedTuple):
    title: str
    url: str | None
    note: str = ""
    identifier: str | None = None
    record: Record | None = None

    @property
    def is_outward(self) -> bool:
        return not (self.url or "/").startswith("/")


@dataclass
class Group:
    name: str
    label: StrOrPromise
    links: list[Link] = field(default_factory=list)
    left_out: int = 0
    search_url: str = ""  # which finds those left out

    @property
    def total(self) -> int:
        return len(self.links) + self.left_out

    @property
    def first(self) -> list[Link]:
        return self.links[:SHOWN]

    @property
    def rest(self) -> list[Link]:
        return self.links[SHOWN:]


def links_of(copies: Sequence[Record]) -> list[Group]:
    """For a work's live copies. While the index is rebuilt, only what they state themselves."""
    with suppress(IndexUnavailable):
        return _groups(copies, snapshot())
    return _groups(copies, None)


def links_beside(ways: Sequence[Way], copies: Sequence[Record]) -> list[Group]:
    """For the record's page, which needs no list of files if each has its button there."""
    buttons = {way.url for way in ways}
    return [each for each in links_of(copies) if each.name != "file" or {link.url for link in each.links} - buttons]


def links_json(groups: list[Group]) -> dict[str, Any]:
    def entry(link: Link) -> dict[str, Any]:
        return {
            "id": link.record and link.record.public_id,
            "title": link.record and link.record.description.title,
            "identifier": link.identifier,
            "url": link.record.description.url if link.record else link.url if link.is_outward else None,
        }

    return {group.name: {"total": group.total, "items": list(map(entry, group.links))} for group in groups}


def _groups(copies: Sequence[Record], index: Snapshot | None) -> list[Group]:
    groups = {name: Group(name, title) for name, title in GROUPS.items()}
    neighbours, nature = outgoing(copies, index), _nature(copies)
    if index:
        found = incoming(copies, index)
        neighbours += found.neighbours
        for kind, count in found.left_out.items():
            if count:
                group = groups[_held_as(kind, nature)]
                group.left_out += count
                group.search_url = _search_url("cites" if kind == "cited-by" else "related", found.names)
    placed: dict[object, set[str]] = {}
    # What is known to be a version or a citation is not also shown as merely related.
    for each in sorted(neighbours, key=lambda each: (each.kind == RELATED, each.record is None)):
        places = placed.setdefault(each.record.pk if each.record else plain(each.identifier or ""), set())
        if each.record not in copies and not (places and each.kind == RELATED):
            for name in set(_places(each, nature)) - places:
                places.add(name)
                groups[name].links.append(_link(each))
    groups["project"].links = _projects(copies, index)
    groups["file"].links += _files(copies)
    return [group for group in groups.values() if group.links]


def _nature(copies: Sequence[Record]) -> str | None:
    return next((copy.description.type for copy in copies if copy.description.type in MATERIALS), None)


def _held_as(kind: str, own_nature: str | None) -> str:
    return "publication" if own_nature and kind in ("supplement-to", RELATED) else kind


def _places(neighbour: Neighbour, own_nature: str | None) -> Iterator[str]:
    kind, identifier, record = neighbour
    nature = record and _nature(record.copies)
    if nature and nature != own_nature and kind in (*MATERIALS, "supplement", "has-part", "cites", RELATED):
        yield from [nature, "cites"] if kind == "cites" else [nature]
    elif not record and kind == own_nature and (identifier or "").startswith("url:"):
        yield "file"  # a data set's data are the thing itself
    else:
        yield _held_as(kind, own_nature) if record and not nature else kind


def _link(neighbour: Neighbour) -> Link:
    _, identifier, record = neighbour
    if not record:
        scheme, _, value = (identifier or "").partition(":")
        shown = unquote(value.partition("://")[2]) if scheme == "url" else identifier or ""
        return Link(shown, link_to(identifier or ""), identifier=identifier)
    about = record.description
    names = "; ".join(about.creators[:2])[:200] + (" …" if about.creators[2:] else "")
    note = " · ".join(filter(None, [names, str(about.year or ""), about.type and label("type", about.type)]))
    return Link(title_of(about), reverse("search:record", args=[record.public_id]), note, identifier, record)


def _projects(copies: Sequence[Record], index: Snapshot | None) -> list[Link]:
    grants = {grant_key(grant): grant for copy in reversed(copies) for grant in copy.description.grants[:MOST_PROJECTS]}
    public = [still_public(index)] if index and grants else []
    links = []
    for key, grant in list(grants.items())[:MOST_PROJECTS]:
        count = index.count(all_of([Value("link", (key,)), *public])) if index else 0
        note = ngettext("%(count)d work", "%(count)d works", count) % {"count": count} if count else ""
        title = " · ".join(unquote(part) for part in grant.split("/") if part)
        links.append(Link(title, _search_url("grant", [grant]), note, f"grant:{grant}"))
    return links


def _files(copies: Sequence[Record]) -> list[Link]:
    ways = {url: Way("", url) for copy in copies for url in copy.description.documents[:MOST_DOCUMENTS]}
    return [Link(way.file_name, url, way.host, f"url:{url}") for url, way in ways.items()]


def _search_url(field_name: str, identifiers: list[str]) -> str:
    terms = [f'{field_name}:"{identifier.removeprefix("url:")}"' for identifier in identifiers]
    while len(query := " OR ".join(terms)) > MAX_LENGTH:
        terms.pop()
    return f"{reverse('search:results')}?{urlencode({'q': query})}"
