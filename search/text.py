"""From text to words, in the same way for records and for queries.

The engine splits at whatever is no letter or digit, folds Latin accents and lowers the case.
`fold` does the rest, and costs next to nothing on text that has no need of it.
"""

import re
import threading
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import pairwise
from typing import Any

import Stemmer
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer
from xxhash import xxh3_64_intdigest

# In this order, since small capitals fold to capitals.
ANALYZER = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.ascii_fold()).filter(Filter.lowercase()).build()
TITLE_KEY_LENGTH = 48
ARABIC_ARTICLE = "ال"

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han and (for its particles) Hangul.
# Each character is indexed as a word, and a query asks for neighbouring pairs.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_UNSPACED_RUN = re.compile(f"((?: [{UNSPACED}] )+)")
# All but what the engine gets right by itself: most Latin letters, punctuation and mathematical signs.
_SPECIAL = re.compile(
    "[^\x00-\xa9\xab\xac\xae-\xb4\xb6-\xb9\xbb\xbf-\u012f\u0131-\u017f"
    "\u2010-\u2027\u2030-\u205e\u20ac\u2122\u2190-\u22ff]+"
)
_ASCII = bytes(range(128))
_ASCII_WORDS = bytes.maketrans(_ASCII, re.sub(b"[^a-z0-9]", b" ", _ASCII.lower()))


class _Foldings(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category in ("Cn", "Co", "Cs"):  # too many to remember
            return " "
        if character in "\u200b\u02bb\u02bc":  # a zero-width space, and apostrophes that count as letters
            folded = " "
        elif category == "Cf" or unicodedata.combining(character) or character in "\u0640\ufe0e\ufe0f":
            folded = ""
        elif category == "Nd" and not _IS_UNSPACED(character):
            folded = str(unicodedata.decimal(character))
        elif _IS_UNSPACED(character) and category[0] in "LMN":
            folded = f" {_simplifier().convert(character)} "
        else:
            parts = unicodedata.normalize("NFD", character.casefold())
            folded = "".join(part for part in parts if not unicodedata.combining(part))
        self[code] = folded
        return folded


# Arabic and Persian keyboards type these letters differently, and writers mix up the final forms.
_FOLDINGS = _Foldings(str.maketrans(dict(zip("کیىةٱ", "كييها", strict=True))))


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def needs_folding(utf8: bytes) -> bool:
    # Deleting the ASCII first is several times quicker than letting the pattern walk over it.
    return not utf8.isascii() and _SPECIAL.search(utf8.translate(None, _ASCII).decode()) is not None


def fold(text: str) -> str:
    if text.isascii():
        return text
    return _SPECIAL.sub(lambda run: unicodedata.normalize("NFKC", run[0]).translate(_FOLDINGS), text)


def words(text: str) -> list[str]:
    if text.isascii():  # the same, three times as quick
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return ANALYZER.analyze(fold(text))


def units(chunk: str) -> list[tuple[str, ...]]:
    """What a stretch of text without spaces asks for: single words, and pairs of unspaced characters."""
    found: list[tuple[str, ...]] = []
    for number, part in enumerate(_UNSPACED_RUN.split(fold(chunk))):
        tokens = ANALYZER.analyze(part)
        found += pairwise(tokens) if number % 2 and len(tokens) > 1 else zip(tokens)
    return found


def is_unspaced(word: str) -> bool:
    return _IS_UNSPACED(word) is not None


def spellings(character: str) -> str:
    """The character in each case, a Latin letter with each accent, and a Chinese one in both scripts."""
    cases = "".join(case for case in (character, character.lower(), character.upper()) if len(case) == 1)
    variants = _han_characters() if "\u4e00" <= character <= "\u9fff" else _latin_letters()
    return cases + variants.get("".join(words(character)), "")


@cache
def _latin_letters() -> dict[str, str]:
    letters: dict[str, str] = defaultdict(str)
    for character in map(chr, [*range(0x41, 0x250), *range(0x1E00, 0x1F00)]):
        if character.isalpha():
            letters["".join(words(character))] += character
    return dict(letters)


@cache
def _han_characters() -> dict[str, str]:
    """By their simplified form, for those that have more than one."""
    characters = list(map(chr, range(0x4E00, 0xA000)))
    found: dict[str, str] = {}
    for character, simplified in zip(characters, _simplifier().convert(" ".join(characters)).split(), strict=True):
        if character != simplified:
            found[simplified] = found.get(simplified, simplified) + character
    return found


def with_and_without_article(word: str) -> list[str]:
    """Arabic writes "the" as part of the word."""
    bare = word.removeprefix(ARABIC_ARTICLE)
    return [bare, ARABIC_ARTICLE + bare] if len(bare) > 2 and "\u0621" <= bare[0] <= "\u064a" else [word]


def title_key(title: str) -> str:
    """What titles are sorted by, and by which a pasted title is known."""
    # A full stop sorts before every letter and digit, as a space does, but may stand in a bound of Tantivy's ranges.
    return ".".join(words(title[: 2 * TITLE_KEY_LENGTH]))[:TITLE_KEY_LENGTH]


def identifier_key(identifier: str) -> int:
    """Every byte of a term that only one record has is dear to index, and addresses are long."""
    return xxh3_64_intdigest(identifier.lower().encode()) >> 8


class _Stemmers(threading.local):
    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def stems(forms: list[str]) -> list[str]:
    return _stemmers.english.stemWords(forms)


STOP_WORDS = frozenset(
    "a an and are as at be but by for from has have if in into is it its no not of on or s "  # noqa: SIM905
    "such that the their then there these they this to was were will with".split()
)
