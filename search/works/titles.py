"""When two titles are one title, written twice."""

import re
from functools import cached_property
from itertools import islice

from rapidfuzz.distance import OSA, LCSseq

from search.text import STOP_WORDS, is_unspaced, stems, words
from search.works.keys import ASIDE, LONGEST_TITLE, letters

SHARED_LETTERS = 0.6
SHORTEST_MISSPELT = 5
SHORTEST_MISTYPED = 9
# A title may have lost one word for so many that it kept.
KEPT_FOR_ONE_LOST = 4
SHORTEST_MAIN_TITLE = 3


def _set(text: str) -> frozenset[str]:
    return frozenset(words(text))


# Words that make another work of an otherwise equal title.
TELLING = _set("""
    erratum errata corrigendum corrigenda correction corrections retraction retracted addendum reply response
    rejoinder comment comments commentary supplement supplementary supplemental appendix annex revisited continued
    dataset slides corrigé rectificatif berichtigung korrektur erwiderung nachtrag anhang correção corrección
    solutions answers workbook exercises lösungen lösungsbuch übungsbuch arbeitsbuch 勘
    no not non without nicht ohne kein keine sans pas não sem sin senza
    niet zonder ikke inte utan ei ilman nie bez не без
    one two three four five six seven eight nine ten
    january february march april may june july august september october november december
    spring summer autumn fall winter
""")
ORDINALS = dict(
    zip(
        words("first second third fourth fifth sixth seventh eighth ninth tenth"),
        words("1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th"),
        strict=True,
    )
)
# Words that one catalogue adds to a title and another leaves out.
UNTELLING = STOP_WORDS | _set("""
    abstract extended version paper poster demo demonstration tutorial panel session keynote invited talk
    preprint postprint elektronische ressource
""")
# A title of nothing but these names a kind of text, which comes again in every issue.
GENERIC = STOP_WORDS | _set("""
    editorial editorials editor editors guest chief chair chairs president message letter letters note notes column
    introduction preface foreword afterword prologue epilogue conclusion conclusions summary abstract abstracts
    book books review reviews received news announcement announcements obituary memoriam index author authors subject
    contents table front back matter cover title page issue special volume board list contributors reviewers
    acknowledgements acknowledgments references bibliography glossary appendix discussion comment commentary reply
    response erratum errata corrigendum correction untitled report annual minutes newsletter interview
    vorwort einleitung einführung geleitwort nachwort inhalt inhaltsverzeichnis rezension rezensionen impressum
    buchbesprechung buchbesprechungen jahresbericht avant propos présentation sommaire compte comptes rendu rendus
    presentación introducción prólogo reseña reseñas índice apresentação introdução prefácio resenha sumário
    editoriale introduzione prefazione recensioni pääkirjoitus esipuhe förord ledare voorwoord inleiding wstęp
    предисловие введение от редактора редакции 前言 序 编者按 卷首语 目录 后记 巻頭言 編集後記 はじめに
""")
# Numbers, Roman ones, and letters that are no word in English, as in "part B".
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]{1,5}|[b-rt-z]|a$|(?<=part )a)\b|[上中下一二三四五六七八九十]")
_SIGNS = re.compile(r"(?<=\w)[+#]+")
_SUBTITLE = re.compile(r"[:?：]|,\s|\s[-–—]+\s|\.\s")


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

    @cached_property
    def numbers(self) -> list[str]:
        """What sets "1.1" apart from "11", and "C++" from "C", whose letters are equal."""
        return re.findall(r"\d+", " ".join(self.words)) + _SIGNS.findall(self.text)

    @cached_property
    def marks(self) -> list[str]:
        # The year of publication adds nothing: it is compared anyway.
        numbering = [each for each in _NUMBERING.findall(" ".join(_in_figures(self.words))) if each != self.year]
        return [*numbering, *_SIGNS.findall(self.text), *sorted(TELLING.intersection(self.words))]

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
        and all(any(_is_same_word(word, other) for other in rest) for word in short)
    )


def _is_same_word(first: str, second: str) -> bool:
    if first == second:
        return True
    if first[0] != second[0]:  # "typical" and "atypical"
        return False
    length = min(len(first), len(second))
    if length >= SHORTEST_MISSPELT and OSA.distance(first, second) == 1:
        # A replaced letter often makes another word: "sulphate" and "sulphite", "microscopic" and "macroscopic".
        is_replaced = len(first) == len(second) and sorted(first) != sorted(second)
        is_prefix = first[1] != second[1] and {first[1], second[1]} <= set("aeiouy")
        if not is_replaced or (length >= SHORTEST_MISTYPED and not is_prefix):
            return True
    return len(set(stems([first, second]))) == 1
