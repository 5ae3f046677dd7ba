"""The few numbers by which a record meets its possible copies. This runs for every record harvested."""

import re
import string

from xxhash import xxh3_64_intdigest

from harvest.metadata.description import Description
from search.text import words

# Raise it with any change to the keys or to the rules, and `documents.VERSION` too: all is then grouped again.
VERSION = 1

LONGEST_TITLE = 1000
MOST_IDENTIFIERS = 5
START, END, NAME = 12, 20, 3
SCHEMES = ("hdl:", "arxiv:", "pmid:", "pmc:", "urn:", "ark:")
ARXIV_DOI = "10.48550/arxiv."

ASIDE = re.compile(r"\([^()]*\)|\[[^][]*\]")
_UMLAUT = re.compile(rb"(?<=[aou])e")
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NO_LETTER = bytes(code for code in range(128) if not chr(code).isalnum())


def keys_of(about: Description) -> list[int]:
    """The year and title; the year and a creator with either end of the title; and each identifier."""
    text = (about.title or "")[:LONGEST_TITLE]
    if not (title := ("(" in text and letters(ASIDE.sub("", text))) or letters(text)):
        return []
    year = about.year or 0
    keys = [xxh3_64_intdigest(title, year)]
    if year and about.creators:
        # The first in the alphabet, since catalogues disagree on the order of names.
        name = min([family(name) for name in about.creators])
        is_plain = name.isascii() and name[2:3] != "e"
        seed = xxh3_64_intdigest((name.encode() if is_plain else spelt(name))[:NAME], year)
        keys += xxh3_64_intdigest(title[:START], seed), xxh3_64_intdigest(title[-END:], seed ^ 1)
    if about.doi or about.identifiers:
        keys += [xxh3_64_intdigest(name.encode()) for name in identifiers_of(about)]
    return keys


def letters(text: str) -> bytes:
    """Without case, accents, spaces and punctuation."""
    squeezed = text.encode().translate(_LOWER, _NO_LETTER)
    return squeezed if squeezed.isascii() else "".join(words(squeezed.decode())).encode()


def spelt(name: str) -> bytes:
    """The same for "Müller" and "Mueller"."""
    return _UMLAUT.sub(b"", letters(name))


def family(name: str) -> str:
    """The same for "Berg, Anna van den" and "Anna van den Berg"."""
    return name.partition(",")[0].rpartition(" ")[2].lower()


def identifiers_of(about: Description) -> set[str]:
    """Those that name this very work. An ISSN names its journal, and a chapter's ISBN its book."""
    schemes = (*SCHEMES, "isbn:") if about.type == "book" else SCHEMES
    found = set([name for name in about.identifiers if name.startswith(schemes)][:MOST_IDENTIFIERS])
    if doi := about.doi:
        found.add(f"arxiv:{doi.removeprefix(ARXIV_DOI)}" if doi.startswith(ARXIV_DOI) else f"doi:{doi}")
    return found
