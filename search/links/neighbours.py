"""The works that a work names, and those that name it. Looking both up late makes the order of arrival moot."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from harvest.metadata.relations import INVERSES
from harvest.models import Record
from search.index.reader import Snapshot
from search.links.keys import ALL_KINDS, MOST_RELATIONS, RELATED, link_key, plain, relations_of
from search.query.tree import Node, Not, Value, all_of, any_of
from search.scope import still_public
from search.text import identifier_key
from search.works.copies import best_copies

# An identifier that more works than this claim, such as a DOI pasted on a whole volume, names none of them.
MOST_HOLDERS = 3
MOST_NAMES = 20
MOST_INCOMING = 50
# Their ISBN is that of the volume in which they stand.
IN_A_VOLUME = ("book part", "conference paper", "conference poster", "conference object", "journal article")


class Neighbour(NamedTuple):
    kind: str  # what it is to the work
    identifier: str | None  # by which the work names it
    record: Record | None  # the best copy, if the portal holds it


class Incoming(NamedTuple):
    neighbours: list[Neighbour]
    left_out: dict[str, int]  # by kind
    names: list[str]  # the work's own identifiers


def names_of(copies: Sequence[Record]) -> dict[str, str]:
    """The identifiers of a work as "scheme:value", by their plain spelling."""
    names = []
    for about in (copy.description for copy in copies):
        shared = ("issn:", "isbn:") if about.type in IN_A_VOLUME else ("issn:",)
        names += [
            about.doi and f"doi:{about.doi}",
            *(each for each in about.identifiers if not each.startswith(shared)),
        ]
        if about.url and "doi.org/" not in about.url:
            names.append(f"url:{about.url}")
    return {plain(name): name for name in names if name}


def outgoing(copies: Sequence[Record], index: Snapshot | None) -> list[Neighbour]:
    own = names_of(copies)
    stated = dict.fromkeys(pair for copy in copies for pair in relations_of(copy.description))
    relations = [(name, kind) for name, kind in stated if plain(name) not in own][:MOST_RELATIONS]
    holders = _holders([name for name, _ in relations], index) if relations and index else {}
    held = [Neighbour(kind, name, record) for name, kind in relations for record in holders.get(plain(name), ())]
    return held + [Neighbour(kind, name, None) for name, kind in relations if plain(name) not in holders]


def incoming(copies: Sequence[Record], index: Snapshot) -> Incoming:
    names = list(names_of(copies).values())[:MOST_NAMES]
    if not names or not index.count(_naming(names, ALL_KINDS)):  # as for most works
        return Incoming([], {}, names)
    names = [name for name in names if index.count(_holding(name)) <= MOST_HOLDERS]
    public, ids, left_out = still_public(index), [], Counter[str]()
    for kind in ALL_KINDS if names else ():  # each apart, so that many citations do not crowd out the one data set
        found = index.hits(all_of([_naming(names, [kind]), public]), MOST_INCOMING, sort="newest")
        ids += found.ids
        left_out[INVERSES.get(kind, RELATED)] += found.total - len(found.ids)
    ours, own = set(map(plain, names)), {copy.pk for copy in copies}
    neighbours = [
        Neighbour(INVERSES.get(kind, RELATED), None, record)
        for record in best_copies(dict.fromkeys(ids))
        if record.pk not in own
        for copy in record.copies
        for name, kind in relations_of(copy.description)
        if plain(name) in ours  # the index may lag; the database does not
    ]
    return Incoming(neighbours, left_out, names)


def _holders(names: list[str], index: Snapshot) -> dict[str, list[Record]]:
    room = MOST_HOLDERS * len(names)
    total, ids = index.hits(_holding(*names), room, sort="id")
    if total > room:
        each = (index.hits(_holding(name), MOST_HOLDERS, sort="id") for name in names)
        ids = [pk for found in each if found.total <= MOST_HOLDERS for pk in found.ids]
    holders = defaultdict(list)
    for record in best_copies(dict.fromkeys(ids)):
        for name in names_of(record.copies):
            holders[name].append(record)
    return {name: records for name, records in holders.items() if len(records) <= MOST_HOLDERS}


def _holding(*names: str) -> Node:
    books = [key for name in names if name.startswith("isbn:") for key in _keys(name)]
    others = [key for name in names if not name.startswith("isbn:") for key in _keys(name)]
    whole_books = all_of([Value("identifier", tuple(books)), Not(Value("type", IN_A_VOLUME))])
    return any_of([whole_books] * bool(books) + [Value("identifier", tuple(others))] * bool(others))


def _keys(name: str) -> list[int]:
    scheme, _, value = plain(name).partition(":")
    spellings = [f"{start}://{value}{end}" for start in ("http", "https") for end in ("", "/")]
    return list(map(identifier_key, spellings if scheme == "url" else [value]))


def _naming(names: Sequence[str], kinds: Sequence[str]) -> Node:
    return Value("link", tuple(link_key(kind, name) for name in names for kind in kinds))
