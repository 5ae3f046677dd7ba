"""Suggestions, spelling and similar records. All come from live records, so none betrays a withdrawn one."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError

from harvest.models import Record
from search.documents import MAX_TEXT
from search.index.reader import Snapshot
from search.query.parser import parse
from search.query.tree import Fuzzy, Node, Not, Phrase, Prefer, Prefix, Some, Value, Word, all_of, sought
from search.scope import holding, still_public
from search.service import search
from search.state import SearchState
from search.text import STOP_WORDS, title_key, units, words
from search.works.copies import best_among, best_copies, works_of

SHORTEST_TYPED = 3
LONGEST_TYPED = 100
MOST_CORRECTIONS = 3
# A word is taken for a slip when a near one is this many times as common.
LIKELIER = 20
SIMILAR_WORDS = 20


class Suggestions(NamedTuple):
    subjects: list[str]
    creators: list[str]
    records: list[Record]


def suggestions(typed: str, index: Snapshot) -> Suggestions:
    nodes = _nodes(typed, "title")
    if not nodes or len(typed.encode()) < SHORTEST_TYPED or len(typed) > LONGEST_TYPED:
        return Suggestions([], [], [])
    if isinstance(last := nodes[-1], Word):
        nodes[-1:] = [Prefix(last.text, "title")] if len(last.text) > 1 else nodes[-1:] if len(nodes) == 1 else []
    public = still_public(index)

    def headings(facet: str, start: str) -> list[str]:
        return [count.value for count in index.values(public, facet, start[:30], 3) if len(count.value) >= len(start)]

    subjects, creators = headings("subject", typed), headings("creator", typed)
    given, _, family = typed.rpartition(" ")
    if given and not creators:
        creators = headings("creator", f"{family} {given}")
    begins_so = Value("title_key", (title_key(typed)[:30],), is_prefix=True)
    return Suggestions(
        subjects, creators, best_copies(index.hits(Prefer(all_of([*nodes, public]), ((begins_so, 10),)), 5).ids)
    )


def respelled(state: SearchState, total: int, index: Snapshot) -> str | None:
    """The query with its likely slips corrected, if that finds more."""
    typed = {node.text: None for node in sought(parse(state.q)) if isinstance(node, Word)}
    rare = sorted(
        (word for word in typed if 3 < len(word) < 30 and word.isalpha()), key=lambda w: index.frequency(Word(w))
    )
    corrections = {word: better for word in rare[:MOST_CORRECTIONS] if (better := _likelier(word, index))}
    # Not the name of a field.
    q = re.sub(r"\w++(?!:\S)", lambda match: corrections.get("".join(words(match[0])), match[0]), state.q)
    try:
        return q if q != state.q and search(state.but(q=q, size=0), ()).total > total else None
    except ValidationError:  # the correction has taken it past a limit
        return None


def _likelier(word: str, index: Snapshot) -> str | None:
    from rapidfuzz.distance import OSA

    least = index.frequency(Word(word)) * LIKELIER
    if least > LIKELIER**2:
        return None
    for distance in (1, 2) if len(word) > 5 and not least else (1,):
        seen: Counter[str] = Counter()
        for record in best_copies(index.hits(all_of([Fuzzy(word, distance), Not(Word(word))]), 20).ids):
            about = record.description
            text = " ".join(filter(None, [about.title, *about.creators, *about.subjects, about.abstract]))
            seen.update({each for each in words(text[:MAX_TEXT]) if OSA.distance(word, each) <= distance})
        for candidate, _ in seen.most_common(3):
            if candidate != word and index.frequency(Word(candidate)) > least:
                return candidate
    return None


def similar(records: Sequence[Record], index: Snapshot, count: int = 5) -> list[list[Record]]:
    """For each record, others like it."""
    public = still_public(index)
    found = [index.hits(all_of([like, public]), count).ids if (like := _like(each)) else [] for each in records]
    works = works_of([pk for ids in found for pk in ids])
    return [best_among(works, ids) for ids in found]


def _like(record: Record) -> Node | None:
    """By words of the title and subjects. Tantivy's own "more like this" panics after deletions."""
    about = record.description
    nodes = _nodes(" ".join([(about.title or "")[:300], *about.subjects[:5]]))
    telling = [node for node in dict.fromkeys(nodes) if not (isinstance(node, Word) and node.text in STOP_WORDS)]
    return all_of([Some(tuple(telling[:SIMILAR_WORDS])), Not(holding([record.pk]))]) if telling else None


def _nodes(text: str, field: str | None = None) -> list[Node]:
    found = (unit for chunk in text.split() for unit in units(chunk))
    return [Word(unit[0], field) if len(unit) == 1 else Phrase(unit, field) for unit in found]
