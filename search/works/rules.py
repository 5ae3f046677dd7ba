"""Which records are copies of one work. A wrong merge hides a work, so every doubt keeps records apart.

Nothing here depends on an order or an id, so the works are the same however the records arrive.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import OSA

from harvest.metadata.coar import TYPES
from harvest.metadata.description import Description
from search.text import words
from search.works.keys import family, identifiers_of, letters
from search.works.titles import Title

# A key that more records share tells nothing, and no more records than this are ever compared with each other.
CROWD = 64
MOST_NAMES = 30
LONG_NAME = 7
# A title of so many words names a work even with no creator beside it.
SELF_SUFFICIENT = 6
SHORTEST_ABSTRACT = 100
ABSTRACT_READ = 2000
SAME_ABSTRACT = 0.8  # of their words
# A work has one of each of these, but a handle in every repository.
SINGLE_SCHEMES = ("doi", "pmid", "pmc", "arxiv")
# These often bear the title of a book.
NO_BOOKS = {"book part", "book review", "review", "journal article"}
_NAME_PARTS = re.compile(r"[\s,.‐-]+")


class Match(IntEnum):
    NONE = 0
    SIMILAR = 1  # nearly the same title; the same year; shared creators
    EQUAL = 2  # the same title and year; shared creators
    CERTAIN = 3  # an identifier or the abstract too


class Name(NamedTuple):
    family: bytes
    parts: list[bytes]

    @classmethod
    def of(cls, name: str) -> "Name":
        return cls(letters(family(name)), [*filter(None, map(letters, [*_NAME_PARTS.split(name), family(name)]))])

    def may_be(self, other: "Name") -> bool:
        """Whichever part comes first, and with given names in full or as initials."""
        for shared in {self.family, other.family}.intersection(self.parts, other.parts):
            ours, theirs = self._initials(shared), other._initials(shared)
            if not ours or not theirs or ours & theirs:
                return True
        is_misspelt = (
            len(self.family) >= LONG_NAME <= len(other.family) and OSA.distance(self.family, other.family) == 1
        )
        return is_misspelt and bool(self._initials(self.family) & other._initials(other.family))

    def _initials(self, family: bytes) -> set[str]:
        return {part.decode()[0] for part in self.parts if part != family}


class Profile:
    """What is compared of a record."""

    def __init__(self, about: Description, repository: int) -> None:
        self.about, self.repository = about, repository
        self.title = Title(about.title or "", about.year)
        self.identifiers = identifiers_of(about)
        kind = TYPES.get(about.type or "")
        # Repositories disagree on what is an article, a preprint or a paper, but not on these.
        self.medium = kind.general if kind and kind.label != "other" else None
        self.is_thesis = "thesis" in kind.label if kind and kind.label not in ("text", "other") else None

    @cached_property
    def names(self) -> list[Name]:
        return [Name.of(name[:100]) for name in self.about.creators[:MOST_NAMES]]

    @cached_property
    def abstract(self) -> bytes:
        found = letters(self.about.abstract or "")
        return found if len(found) >= SHORTEST_ABSTRACT else b""

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(words((self.about.abstract or "")[:ABSTRACT_READ]))

    @cached_property
    def isbns(self) -> set[str]:
        return {name for name in self.about.identifiers if name.startswith("isbn:")}


def match(a: Profile, b: Profile) -> Match:
    is_equal, is_local = a.title.equals(b.title), a.repository == b.repository
    # Within a repository, records that differ at all may have been given their volume's identifier.
    if not (is_equal or (not is_local and (a.title.resembles(b.title) or _is_translated(a, b)))) or conflict(a, b):
        return Match.NONE
    if a.identifiers & b.identifiers:
        return Match.NONE if is_local and a.title.is_generic else Match.CERTAIN
    if a.about.year != b.about.year or a.title.is_generic or b.title.is_generic:
        return Match.NONE
    if is_equal and a.abstract and a.abstract == b.abstract and not (is_local and _may_be_series(a, b)):
        return Match.CERTAIN
    if not a.about.year:
        return Match.NONE
    if not (a.about.creators and b.about.creators):
        return Match.SIMILAR if is_equal and len(a.title.text.split()) >= SELF_SUFFICIENT else Match.NONE
    if is_equal:
        return Match.EQUAL
    # One word more may be a slip, or the next study of a series. Abstracts can tell.
    shared, in_all = a.vocabulary & b.vocabulary, a.vocabulary | b.vocabulary
    return Match.NONE if a.abstract and b.abstract and len(shared) < SAME_ABSTRACT * len(in_all) else Match.SIMILAR


def conflict(a: Profile, b: Profile) -> bool:
    """Whether something shows that these are two works, whatever else they share."""
    shared = a.identifiers & b.identifiers
    if a.identifiers != b.identifiers:
        ours, theirs, both = (
            {name.partition(":")[0] for name in each} for each in (a.identifiers, b.identifiers, shared)
        )
        if (ours & theirs - both).intersection(SINGLE_SCHEMES):
            return True
    if _differ(a.medium, b.medium) or (not shared and _differ(a.is_thesis, b.is_thesis)):
        return True
    if "book" in (types := {a.about.type, b.about.type}) and types & NO_BOOKS:
        return True
    if a.repository == b.repository and (a.about.year != b.about.year or _differ(a.about.source, b.about.source)):
        return True
    if not shared and a.isbns and b.isbns and not a.isbns & b.isbns:
        return True
    return not _share_creators(a, b)


def works_among(profiles: Mapping[int, Profile], matches: Mapping[tuple[int, int], Match]) -> Iterator[set[int]]:
    """The sets of two or more copies. A set that cannot be one work falls apart along its weakest matches."""
    for members, inner in _parts(matches):
        if _is_one_work(members, profiles, inner):
            yield members
        else:
            weakest = min(inner.values())
            yield from works_among(profiles, {pair: how for pair, how in inner.items() if how > weakest})


def connected(links: Iterable[Iterable[int]]) -> list[set[int]]:
    """Unites the links that overlap."""
    found: dict[int, set[int]] = {}
    for link in links:
        sets = [found.setdefault(member, {member}) for member in link]
        largest = max(sets, key=len)
        for other in sets:
            if other is not largest:
                largest |= other
                found.update(dict.fromkeys(other, largest))
    return list({id(members): members for members in found.values()}.values())


def _parts(matches: Mapping[tuple[int, int], Match]) -> list[tuple[set[int], dict[tuple[int, int], Match]]]:
    parts: list[tuple[set[int], dict[tuple[int, int], Match]]] = [(members, {}) for members in connected(matches)]
    inner_of = {member: inner for members, inner in parts for member in members}
    for pair, how in matches.items():
        inner_of[pair[0]][pair] = how
    return parts


def _is_one_work(members: set[int], profiles: Mapping[int, Profile], matches: Mapping[tuple[int, int], Match]) -> bool:
    if len(members) > CROWD:
        return False
    for pair in combinations(sorted(members), 2):
        how, a, b = matches.get(pair), profiles[pair[0]], profiles[pair[1]]
        # A repository that holds two such records most likely has two works: a column, or a series.
        if (a.repository == b.repository and how != Match.CERTAIN) or (not how and conflict(a, b)):
            return False
    return True


def _may_be_series(a: Profile, b: Profile) -> bool:
    """A bulletin's issues and an album's pictures often share their whole description."""
    earlier, later = sorted([a.about.date or "", b.about.date or ""])
    return (
        not later.startswith(earlier)
        or not {a.medium, b.medium} <= {"literature", None}
        or all(any(name.startswith("hdl:") for name in each.identifiers) for each in (a, b))
    )


def _is_translated(a: Profile, b: Profile) -> bool:
    """They share an identifier, and one gives the other's title as its second."""
    return bool(a.identifiers & b.identifiers) and any(
        one.title.equals(Title(text)) for one, other in ((a, b), (b, a)) for text in other.about.other_titles[:5]
    )


def _share_creators(a: Profile, b: Profile) -> bool:
    """At least half of the shorter list. A record that names nobody contradicts nobody."""
    if a.about.creators == b.about.creators:
        return True
    found = min(sum(any(map(name.may_be, other.names)) for name in one.names) for one, other in ((a, b), (b, a)))
    return 2 * found >= min(len(a.names), len(b.names))


def _differ(first: object, second: object) -> bool:
    return first is not None and second is not None and first != second
