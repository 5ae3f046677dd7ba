"""Works like those that a reader has saved. What other readers save plays no part."""

from itertools import zip_longest
from typing import NamedTuple

from community.models import Reader
from harvest.metadata.description import Description
from harvest.models import Record
from search import hints
from search.index.reader import Snapshot
from search.text import STOP_WORDS, is_unspaced, units

SOURCES = 5
CANDIDATES = 12
SHOWN = 6
REASONS = 3


class Recommendation(NamedTuple):
    record: Record
    source: Record  # the saved one that it is like
    creators: list[str]
    subjects: list[str]
    words: list[str]  # of the titles


def recommend(reader: Reader, index: Snapshot) -> list[Recommendation]:
    """Taken in turns from the records saved last. One that shares nothing that can be named is left out."""
    sources = list(reader.saved_records()[:SOURCES])
    known = set(reader.saved.values_list("record", flat=True))
    chosen = []
    for turn in zip_longest(*map(_explained, sources, hints.similar(sources, index, CANDIDATES))):
        for each in filter(None, turn):
            copies = {copy.pk for copy in each.record.copies}
            if known.isdisjoint(copies):
                known |= copies
                chosen.append(each)
    return chosen[:SHOWN]


def _explained(source: Record, similar: list[Record]) -> list[Recommendation]:
    ours, found = source.description, []
    for record in similar:
        theirs = record.description
        creators, subjects = _shared(ours.creators, theirs.creators), _shared(ours.subjects, theirs.subjects)
        words = _shared(_telling(ours), _telling(theirs))
        if creators or subjects or len(words) > 1:
            found.append(Recommendation(record, source, creators, subjects, words))
    return found


def _shared(ours: list[str], theirs: list[str]) -> list[str]:
    folded = {value.casefold() for value in theirs}
    return [value for value in dict.fromkeys(ours) if value.casefold() in folded][:REASONS]


def _telling(about: Description) -> list[str]:
    found = ("".join(unit) for chunk in (about.title or "")[:300].split() for unit in units(chunk))
    return [word for word in found if word not in STOP_WORDS and (len(word) > 3 or is_unspaced(word))]
