"""Marks in a record's own text the words that a query matched."""

import re
from functools import lru_cache
from itertools import accumulate

from django.utils.html import escape
from django.utils.safestring import SafeString

from harvest.metadata.description import Description
from search.documents import MAX_TEXT
from search.fields import TEXT_FIELDS
from search.index.reader import Snapshot
from search.query.tree import Node, Phrase, Prefix, Text, Word, sought
from search.text import STOP_WORDS, UNSPACED, is_unspaced, words

SNIPPET = 280
LEAD = 60
_MARKS = "\xad\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_WORD = re.compile(f"([{UNSPACED}]|(?:[^\\W_{UNSPACED}]++|[{_MARKS}])++)")
_ASCII_WORD = re.compile("([a-z0-9]+)")


@lru_cache(maxsize=50_000)
def _indexed_as(word: str) -> str:
    return "".join(words(word))


class Highlighter:
    def __init__(self, query: Node, index: Snapshot | None) -> None:
        nodes = list(sought(query))
        nodes = [node for node in nodes if not (isinstance(node, Word) and node.text in STOP_WORDS)] or nodes
        self._nodes = list(dict.fromkeys(nodes))
        self.has_full_text = bool(nodes and index and index.has_full_text)
        self._forms: dict[str, set[str]] = {}
        self._prefixes: dict[str, tuple[str, ...]] = {}
        self._phrases: dict[str, list[Phrase]] = {}
        self._forms_of = forms = {node: index.forms(node) for node in nodes if isinstance(node, Word) and index}
        for field in TEXT_FIELDS:
            ours = [node for node in nodes if node.field in (None, field)]
            self._forms[field] = {form for node in ours if isinstance(node, Word) for form in forms.get(node, ())}
            self._prefixes[field] = tuple(node.text for node in ours if isinstance(node, Prefix))
            self._phrases[field] = [node for node in ours if isinstance(node, Phrase)]

    def whole(self, text: str, field: str) -> SafeString:
        return _html(text, self.spans(text, field), 0, len(text))

    def snippet(self, text: str, field: str = "abstract") -> SafeString:
        """The stretch of a few lines that has most of the different words sought."""
        text = text[:MAX_TEXT]
        spans = self.spans(text, field)[:50]
        length = SNIPPET // 2 if is_unspaced(text[len(text) // 2 :][:1]) else SNIPPET

        def variety(start: int) -> int:
            return len({text[first:last].lower() for first, last in spans if start <= first and last <= start + length})

        start = max([0, *(max(0, first - LEAD) for first, _ in spans)], key=variety)
        if start:
            sentence, space = text.rfind(". ", start, start + LEAD), text.find(" ", start, start + LEAD)
            start = sentence + 2 if sentence >= 0 else max(start, space + 1)
        end = min(start + length, len(text))
        if end < len(text):
            end = max(text.rfind(" ", end - 25, end), 0) or end
        return SafeString(("… " if start else "") + _html(text, spans, start, end) + (" …" if end < len(text) else ""))

    def unseen(self, about: Description, field: str) -> list[list[str]]:
        """What is sought in `field` and is not in the description: each in its spellings, as words between spaces."""
        described = [about.title, *about.other_titles, about.abstract, *about.subjects, *about.creators, about.source]
        shown = f" {' '.join(words(' '.join(filter(None, described))[:MAX_TEXT]))} "
        spelled = ((node, self._spellings(node)) for node in self._nodes if node.field in (None, field))
        return [ways for node, ways in spelled if ways and (node.field or not any(way in shown for way in ways))]

    def _spellings(self, node: Text) -> list[str]:
        if isinstance(node, Word):
            return [f" {form} " for form in self._forms_of.get(node, ())]
        if isinstance(node, Prefix):
            return [f" {node.text}"]
        return [f" {' '.join(node.words)}{'' if node.is_prefix else ' '}"]

    def spans(self, text: str, field: str) -> list[tuple[int, int]]:
        forms, prefixes, phrases = self._forms[field], self._prefixes[field], self._phrases[field]
        if not (forms or prefixes or phrases):
            return []
        if text.isascii():  # the same, several times quicker
            lowered = text.lower()
            if not any(map(lowered.__contains__, (*forms, *prefixes, *(phrase.words[0] for phrase in phrases)))):
                return []
            parts = _ASCII_WORD.split(lowered)
            keys = parts[1::2]
        else:
            parts = _WORD.split(text)  # gaps and words in turn
            keys = list(map(_indexed_as, parts[1::2]))
        marked = {place for place, key in enumerate(keys) if key in forms or (prefixes and key.startswith(prefixes))}
        present = set(keys) if phrases else ()
        for phrase in (phrase for phrase in phrases if phrase.words[0] in present):
            wanted = " ".join(phrase.words)
            for place in (place for place, key in enumerate(keys) if key == phrase.words[0]):
                found = " ".join(keys[place : place + len(phrase.words)])
                if found.startswith(wanted) if phrase.is_prefix else found == wanted:
                    marked.update(range(place, place + len(phrase.words)))
        if not marked:
            return []
        ends = list(accumulate(map(len, parts)))
        spans: list[tuple[int, int]] = []
        for place in sorted(marked):
            joins = place - 1 in marked and parts[2 * place] in ("", " ", "-")
            spans.append((spans.pop()[0] if joins else ends[2 * place], ends[2 * place + 1]))
        return spans


def _html(text: str, spans: list[tuple[int, int]], start: int, end: int) -> SafeString:
    pieces = []
    for first, last in spans:
        if last > start and first < end:
            first, last = max(first, start), min(last, end)
            pieces.append(f"{escape(text[start:first])}<mark>{escape(text[first:last])}</mark>")
            start = last
    return SafeString("".join(pieces) + escape(text[start:end]))
