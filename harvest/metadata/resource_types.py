"""Resource types as COAR labels, and versions."""

import re
from collections.abc import Iterable

from harvest.metadata.coar import TYPES
from harvest.metadata.memo import Memo
from harvest.metadata.vocabulary import LONGEST_TERM, term_key, terms

# These say little, so any other type of the same record wins.
VAGUE = ("text", "other")
# Terms that name a type only when they stand alone: "data management plan" is no dataset.
ONLY_ALONE = {
    *("data", "text", "other", "others", "misc", "score", "figure", "conference", "journal", "film", "manual", "comm"),
    *("talk", "speech", "serial", "partition", "letter", "review", "editorial", "documentation", "hdr", "phd", "som"),
}
_BY_CODE = {each.code: each.label for each in TYPES.values()}
_PREFIX = re.compile(r"^(?:(?:https?|info):\S*[/#]|[a-z-]+:(?=\S))")
_PARTS = re.compile(r"[;,/|:()\[\]]| [-–] ")


def _bare(value: str) -> str:
    return _PREFIX.sub("", value.rstrip("/")) if len(value) <= LONGEST_TERM else ""


def _read_type(value: str) -> str | None:
    value = _bare(value)
    known = terms("types")
    key = term_key(value)
    if label := _BY_CODE.get(value.lower()) or known.get(key) or known.get(key.replace(" ", "")):
        return label
    if key in TYPES:
        return key
    return most_specific(filter(None, (_in_phrase(term_key(part)) for part in _PARTS.split(value))))


def _in_phrase(key: str) -> str | None:
    """The type that a phrase such as "refereed conference paper" names, unless it names unrelated ones."""
    known = terms("types")
    if label := known.get(key) or (key in TYPES and key):
        return label
    words, found, start = key.split(), [], 0
    while start < len(words):
        for end in range(min(len(words), start + 5), start, -1):
            if (phrase := " ".join(words[start:end])) in known and phrase not in ONLY_ALONE:
                found.append(known[phrase])
                start = end - 1
                break
        start += 1
    best = most_specific(found)
    return best if best and all(label in _lineage(best) for label in found) else None


def _lineage(label: str) -> list[str]:
    broader = TYPES[label].broader
    return [label, *_lineage(broader)] if broader else [label]


def most_specific(labels: Iterable[str]) -> str | None:
    """The first type that says something, or a narrower one that follows it."""
    best = None
    for label in labels:
        if best is None or (best in VAGUE and label not in VAGUE) or best in _lineage(label):
            best = label
    return best


type_in = Memo(_read_type)
version_in = Memo(lambda value: terms("versions").get(term_key(_bare(value))))
