"""When two titles are one title, written twice."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from rapidfuzz.distance import OSA, LCSseq

from search.text import is_unspaced, stems, words
from search.works.keys import ASIDE, LONGEST_TITLE, letters
from search.works.vocabulary import FORMS, GENERIC, GENRES, ORDINALS, QUALIFIERS, TELLING, UNTELLING

SHARED_LETTERS = 0.6
SHORTEST_MISSPELT = 5
SHORTEST_MISTYPED = 9
# A title may have lost one word for so many that it kept.
KEPT_FOR_ONE_LOST = 4
SHORTEST_MAIN_TITLE = 3
LONGEST_LABEL = 2
# A title with fewer terms than this is borne by many works.
DISTINCTIVE = 5
# A title of so many words, and so many that are not generic, names a work even with no creator beside it.
SELF_SUFFICIENT = 6, 4

# Numbers, Roman ones, and letters that are no word in English, as in "part B".
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]{1,5}|[b-rt-z]|a$|(?<=part )a)\b|[上中下一二三四五六七八九十]")
_SIGNS = re.compile(r"(?<=\w)[+#]+")
# "Hepatitis A in" and "Data for: ..." are made of words that tell nothing elsewhere.
_LETTER_A = re.compile(r"(?<=[a-z]{3} )A(?= [a-z])")
_MATERIAL = re.compile(r"^(?:\w+ )?(?:data|code|software|materials?) (?:for|from)\b")
_BREAK = re.compile(r"[:?：]|\s[-–—]+\s|\.\s")
_SUBTITLE = re.compile(rf"{_BREAK.pattern}|,\s")


class Title:
    def __init__(self, text: str, year: int | None = None) -> None:
        self.year = str(year)
        self.text = text[:LONGEST_TITLE]
        self.letters = letters(self.text)

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def is_generic(self) -> bool:
        return all(word in GENERIC for word in self.words)

    @property
    def is_short(self) -> bool:
        return len(self.readings[0]) < DISTINCTIVE

    @property
    def is_self_sufficient(self) -> bool:
        in_all, specific = SELF_SUFFICIENT
        return len(self.text.split()) >= in_all and len(set(self.words) - GENERIC) >= specific

    @property
    def genres(self) -> frozenset[str]:
        return GENRES.intersection(self.words)

    @cached_property
    def labels(self) -> list[str]:
        """The terms of its very short parts. In any language, that is where "(continued)" and "Erratum:" stand."""
        found = []
        for part in [*_BREAK.split(ASIDE.sub(" ", self.text)), *ASIDE.findall(self.text)]:
            is_acronym = part.isupper() and not self.text.isupper()
            if not (is_acronym or GENERIC.issuperset(words(part)) or FORMS.intersection(words(part))):
                found += terms if len(terms := _terms(part)) <= LONGEST_LABEL else []
        return found

    @cached_property
    def numbers(self) -> list[str]:
        """What sets "1.1" apart from "11", and "C++" from "C", whose letters are equal."""
        return re.findall(r"\d+", " ".join(self.words)) + _SIGNS.findall(self.text)

    @cached_property
    def marks(self) -> list[str]:
        # The year of publication adds nothing: it is compared anyway.
        numbering = [each for each in _NUMBERING.findall(" ".join(_in_figures(self.words))) if each != self.year]
        signs = _SIGNS.findall(self.text) + _LETTER_A.findall(self.text) + _MATERIAL.findall(" ".join(self.words))
        return [*numbering, *signs, *sorted(TELLING.intersection(self.words))]

    @cached_property
    def readings(self) -> list[list[str]]:
        """Its terms in full, and without asides and labels such as "(ICDE)" and ": Foreword"."""
        parts = [part for part in _SUBTITLE.split(ASIDE.sub(" ", self.text)) if not GENERIC.issuperset(words(part))]
        return [_terms(self.text), _terms(" ".join(parts))]

    @cached_property
    def beginnings(self) -> list[list[str]]:
        """Its terms up to each place where a subtitle may begin."""
        found = (_terms(self.text[: place.start()]) for place in islice(_SUBTITLE.finditer(self.text), 3))
        return [terms for terms in found if len(terms) >= SHORTEST_MAIN_TITLE]

    def equals(self, other: "Title") -> bool:
        return self.text == other.text or (self.letters == other.letters and self.numbers == other.numbers)

    def resembles(self, other: "Title") -> bool:
        """One may have a slip of the pen, or lack a little of the other. A word in place of another is never a slip."""
        # Most titles that are compared share only one end, and this is the quickest way to see that.
        shorter = min(len(self.letters), len(other.letters))
        if LCSseq.similarity(self.letters, other.letters) < SHARED_LETTERS * shorter or self.marks != other.marks:
            return False
        return self._is_short_for(other) or other._is_short_for(self)

    def has_other_labels(self, other: "Title") -> bool:
        return not all(
            _is_among(label, two.readings[0]) for one, two in ((self, other), (other, self)) for label in one.labels
        )

    def _is_short_for(self, other: "Title") -> bool:
        whole, plain = self.readings
        return any(_is_within(whole, terms) for terms in other.readings) or any(
            _agree(terms, start) for terms in (whole, plain) for start in other.beginnings
        )


def _terms(text: str) -> list[str]:
    return [word.replace("z", "s") for word in _in_figures(words(text)) if word not in UNTELLING]


def _in_figures(words: list[str]) -> list[str]:
    return [ORDINALS.get(word, word) for word in words]


def _agree(first: list[str], second: list[str]) -> bool:
    return 0 < len(first) == len(second) and all(map(_is_same_word, first, second))


def _is_within(short: list[str], long: list[str]) -> bool:
    # In a script without spaces, one character more may well be a negation.
    spare = 0 if any(map(is_unspaced, long)) else len(short) // KEPT_FOR_ONE_LOST
    rest = iter(long)
    return (
        bool(short)
        and 0 <= len(long) - len(short) <= min(spare, 2)
        and all(_is_among(word, short) for word in QUALIFIERS.intersection(long))
        and all(_is_among(word, rest) for word in short)
    )


def _is_among(word: str, others: Iterable[str]) -> bool:
    return any(_is_same_word(word, other) for other in others)


def _is_same_word(first: str, second: str) -> bool:
    if first == second:
        return True
    if first[0] != second[0]:  # "typical" and "atypical"
        return False
    length = min(len(first), len(second))
    if length >= SHORTEST_MISSPELT and OSA.distance(first, second) == 1:
        replaced = [place for place in range(length) if first[place] != second[place]]
        if len(first) != len(second) or len(replaced) > 1:
            return True
        # Another vowel, prefix or ending makes another word: "sulphite", "adsorption", "employees".
        [place] = replaced
        if (
            length >= SHORTEST_MISTYPED
            and 1 < place < length - 2
            and not {first[place], second[place]} <= set("aeiouy")
        ):
            return True
    return len(set(stems([first, second]))) == 1
