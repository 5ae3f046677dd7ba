"""Which records are copies of one work. A wrong merge hides a work, so every doubt keeps records apart.

Nothing here depends on an order or an id, so the works are the same however the records arrive.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cached_property
from itertools import combinations

from harvest.metadata.coar import TYPES
from harvest.metadata.description import Description
from search.text import words
from search.works.keys import identifiers_of, letters
from search.works.names import Name, in_other_scripts, names_in, overlap
from search.works.titles import Title

# A key that more records share tells nothing, and no more records than this are ever compared with each other.
CROWD = 64
SHORTEST_ABSTRACT = 100
ABSTRACT_READ = 2000
SAME_ABSTRACT, RELATED_ABSTRACT = 0.8, 0.3  # of their words
# A work has one of each of these, but a handle in every repository.
SINGLE_SCHEMES = ("doi", "pmid", "pmc", "arxiv")
# These often bear the title of a book.
NO_BOOKS = {"book part", "book review", "review", "journal article"}
DEGREES = ("bachelor thesis", "master thesis", "doctoral thesis")


class Match(IntEnum):
    NONE = 0
    SIMILAR = 1  # nearly the same title; the same year; shared creators
    EQUAL = 2  # the same title and year; shared creators
    CERTAIN = 3  # an identifier or the abstract too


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
        self.degree = about.type if about.type in DEGREES else None

    @cached_property
    def names(self) -> list[Name]:
        return names_in(self.about.creators)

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
    if (is_local and not is_equal) or _facts_conflict(a, b):
        return Match.NONE
    if not (is_equal or a.title.resembles(b.title) or _is_translated(a, b)) or _creators_conflict(a, b):
        return Match.NONE
    if a.identifiers & b.identifiers:
        return Match.NONE if is_local and a.title.is_generic else Match.CERTAIN
    if a.about.year != b.about.year or a.title.is_generic or b.title.is_generic:
        return Match.NONE
    if is_equal and a.abstract and a.abstract == b.abstract and not (is_local and _may_be_series(a, b)):
        return Match.CERTAIN
    if not a.about.year:
        return Match.NONE
    if not (a.names and b.names):
        return Match.SIMILAR if is_equal and a.title.is_self_sufficient else Match.NONE
    if (a.title.is_short or b.title.is_short) and _may_be_namesakes(a, b):
        return Match.NONE
    if is_equal:
        return Match.EQUAL
    # A review or a preface may name the creators of its book beside its own.
    if a.title.has_other_labels(b.title) or (a.title.genres != b.title.genres and len(a.names) != len(b.names)):
        return Match.NONE
    # One word more may be a slip, or the next study of a series. Abstracts can tell.
    return Match.NONE if _abstracts_differ(a, b, SAME_ABSTRACT) else Match.SIMILAR


def conflict(a: Profile, b: Profile) -> bool:
    """Whether something shows that these are two works, whatever else they share."""
    return _facts_conflict(a, b) or _creators_conflict(a, b)


def _facts_conflict(a: Profile, b: Profile) -> bool:
    """Quick to tell, unlike titles and names."""
    shared = a.identifiers & b.identifiers
    if a.identifiers != b.identifiers:
        ours, theirs, both = (
            {name.partition(":")[0] for name in each} for each in (a.identifiers, b.identifiers, shared)
        )
        if (ours & theirs - both).intersection(SINGLE_SCHEMES):
            return True
    if _differ(a.medium, b.medium) or (
        not shared and (_differ(a.is_thesis, b.is_thesis) or _differ(a.degree, b.degree))
    ):
        return True
    if "book" in (types := {a.about.type, b.about.type}) and types & NO_BOOKS:
        return True
    if a.repository == b.repository and (a.about.year != b.about.year or _differ(a.about.source, b.about.source)):
        return True
    return bool(not shared and a.isbns and b.isbns and not a.isbns & b.isbns)


def _creators_conflict(a: Profile, b: Profile) -> bool:
    if a.about.creators == b.about.creators or (a.identifiers & b.identifiers and in_other_scripts(a.names, b.names)):
        return False
    return not overlap(a.names, b.names)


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
    return (
        _dates_differ(a, b)
        or not {a.medium, b.medium} <= {"literature", None}
        or all(any(name.startswith("hdl:") for name in each.identifiers) for each in (a, b))
    )


def _is_translated(a: Profile, b: Profile) -> bool:
    """They share an identifier, and one gives the other's title as its second."""
    return bool(a.identifiers & b.identifiers) and any(
        one.title.equals(Title(text)) for one, other in ((a, b), (b, a)) for text in other.about.other_titles[:5]
    )


def _may_be_namesakes(a: Profile, b: Profile) -> bool:
    """Many works are called "Strategic plan", so all else that these two say must agree."""
    return (
        not any(ours.agrees_with(theirs) for ours in a.names for theirs in b.names)
        or _dates_differ(a, b)
        or _abstracts_differ(a, b, RELATED_ABSTRACT)
    )


def _dates_differ(a: Profile, b: Profile) -> bool:
    earlier, later = sorted([a.about.date or "", b.about.date or ""])
    return not later.startswith(earlier)


def _abstracts_differ(a: Profile, b: Profile, least_shared: float) -> bool:
    if not (a.abstract and b.abstract):
        return False
    return len(a.vocabulary & b.vocabulary) < least_shared * len(a.vocabulary | b.vocabulary)


def _differ(first: object, second: object) -> bool:
    return first is not None and second is not None and first != second
