"""What both engines' compilers share: which spellings belong together, and what they score."""

import re
from collections.abc import Callable

from search.fields import TEXT_FIELDS
from search.text import spellings, stems

# What a word scores in another form than the one that was typed.
OTHER_FORM = 0.8
# How much a word's other forms and fields add to its best one.
TIE_BREAKER = 0.5
# Tantivy fails on a pattern of more than 1,000 states, and needs one for each byte.
LONGEST_PREFIX = 100
USUAL_FIELDS = [name for name, field in TEXT_FIELDS.items() if not field.is_optional]
ENDINGS = (
    *("", "s", "e", "es", "ed", "ing", "eing", "ings", "y", "ies", "ied", "ying"),
    *("ly", "ely", "ily", "ful", "eful", "ness", "eness"),
)


def is_english(word: str) -> bool:
    return word.isascii() and word.isalpha() and len(word) > 2


def root_of(stem: str) -> str:
    """What all forms begin with. The stemmer respells endings: "study" becomes "studi", "possibility" "possibl"."""
    return re.sub("(?:(?<=b)l|[eiy])$", "", stem)


def inflections(root: str) -> list[str]:
    return [root + each for each in (*ENDINGS, root[-1:] + "ed", root[-1:] + "ing")]


def sharing(stem: str, forms: list[str]) -> list[str]:
    return [form for form, its_stem in zip(forms, stems(forms), strict=True) if its_stem == stem]


def beginning(text: str, literal: Callable[[str], str]) -> str:
    """A pattern for the values that begin with `text`, case, accents and the comma of a name aside."""
    return "".join(",? " if character == " " else f"[{literal(spellings(character))}]" for character in text) + ".*"
