"""When two lists of creators name the same people."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA

from search.works.keys import family, letters, spelt

MOST_NAMES = 30
LONG_NAME = 7
# What catalogues write for a creator whom they do not know.
NOBODY = set(map(letters, "? n.n. n/a s.n. anon anonymous anonym anonyme anónimo unknown unbekannt 佚名".split()))  # noqa: SIM905
_PARTS = re.compile(r"[\s,.‐-]+")


class Name(NamedTuple):
    family: bytes
    parts: list[bytes]

    @classmethod
    def of(cls, name: str) -> "Name":
        return cls(spelt(family(name)), [*filter(None, map(spelt, _PARTS.split(name)))])

    def may_be(self, other: "Name") -> bool:
        """Whichever part comes first, and with given names in full or as initials."""
        if self._is_joined_like(other):
            return True
        for shared in {self.family, other.family}.intersection(
            [self.family, *self.parts], [other.family, *other.parts]
        ):
            ours, theirs = self._initials(shared), other._initials(shared)
            if not ours or not theirs or ours & theirs:
                return True
        is_misspelt = (
            len(self.family) >= LONG_NAME <= len(other.family) and OSA.distance(self.family, other.family) == 1
        )
        return is_misspelt and bool(self._initials(self.family) & other._initials(other.family))

    def agrees_with(self, other: "Name") -> bool:
        """No part of one contradicts the other, as "John" does "Jane" though their initials are equal."""
        return self._is_joined_like(other) or any(
            all(any(_is_same_part(part, each) for each in two.parts) for part in one.parts)
            for one, two in ((self, other), (other, self))
        )

    def _is_joined_like(self, other: "Name") -> bool:
        return b"".join(self.parts) == b"".join(other.parts)

    def _initials(self, family: bytes) -> set[str]:
        return {part.decode()[0] for part in self.parts if part != family}


def names_in(creators: list[str]) -> list[Name]:
    return [Name.of(name[:100]) for name in creators[:MOST_NAMES] if letters(name[:100]) not in NOBODY]


def overlap(first: list[Name], second: list[Name]) -> bool:
    """At least half of the shorter list. A record that names nobody contradicts nobody."""
    if first == second:
        return True
    found = min(sum(any(map(name.may_be, two)) for name in one) for one, two in ((first, second), (second, first)))
    return 2 * found >= min(len(first), len(second))


def in_other_scripts(first: list[Name], second: list[Name]) -> bool:
    """One list is in Latin letters and the other is not, so they cannot be compared."""
    ours, theirs = ({name.family.isascii() for name in each} for each in (first, second))
    return ours.isdisjoint(theirs)


def _is_same_part(first: bytes, second: bytes) -> bool:
    """Shortened, or spelt otherwise in one letter of three, as names from another script are."""
    if first.startswith(second) or second.startswith(first):
        return True
    length = max(len(first), len(second))
    return length > 4 and 3 * OSA.distance(first, second) <= length
