"""Resource types as COAR labels, and versions."""

import re
from collections.abc import Iterable

from harvest.metadata.coar import TYPES
from harvest.metadata.memo import Memo
from harvest.metadata.text import fold
from harvest.metadata.vocabulary import LONGEST_TERM, term_key, terms

# These say little, so any other type of the same record wins.
VAGUE = ("text", "other")
# Terms that name a type only when they stand alone: "data management plan" is no dataset.
ONLY_ALONE = {
    *("data", "text", "other", "others", "misc", "score", "figure", "conference", "journal", "film", "manual", "comm"),
    *("talk", "speech", "serial", "partition", "letter", "review", "editorial", "documentation", "hdr", "phd", "som"),
    *("document", "doctoral", "poster", "paper", "proceeding", "revista", "revue", "zeitschrift", "rivista"),
}
# Beside these, a type is what the work is about or a piece of: "software review", "book cover".
NOT_ITSELF = {
    *("review", "reviews", "critique", "revision", "cover", "covers", "abstract", "summary", "resumen", "resumo"),
    *("proposal", "plan", "announcement", "series", "part", "parte", "partie", "teil", "section", "excerpt"),
}
_BY_CODE = {each.code: each.label for each in TYPES.values()}
_PREFIX = re.compile(r"^(?:(?:https?|info):\S*[/#]|[a-z-]+:(?=\S))")
_CONFERENCE = re.compile("[ck]onferen|congres|kongres|colloqu|symposi")
_PARTS = re.compile(r"[;,/|:()\[\]]| [-–] ")


def _bare(value: str) -> str:
    return _PREFIX.sub("", value.rstrip("/")) if len(value) <= LONGEST_TERM else ""


def _read_type(value: str) -> str | None:
    value = _bare(value)
    if label := _BY_CODE.get(value.lower()) or _term(term_key(value)):
        return label
    parts = [key for part in _PARTS.split(value) if (key := fold(part))]
    if all(labels := [_term(part) for part in parts]):
        return most_specific(filter(None, labels))
    return most_specific(filter(None, map(_in_phrase, parts)))


def _term(key: str) -> str | None:
    known = terms("types")
    singular = " ".join(word.removesuffix("s") for word in key.split())
    return key if key in TYPES else known.get(key) or known.get(key.replace(" ", "")) or known.get(singular)


def _in_phrase(key: str) -> str | None:
    """The type that a phrase such as "refereed conference paper" names, unless it names unrelated ones."""
    words, found, start = key.split(), [], 0
    while start < len(words):
        for end in range(min(len(words), start + 5), start, -1):
            phrase = " ".join(words[start:end])
            if phrase not in ONLY_ALONE and phrase.removesuffix("s") not in ONLY_ALONE and (label := _term(phrase)):
                found.append(label)
                start = end - 1
                break
        else:
            if words[start] in NOT_ITSELF:
                return None
        start += 1
    best = most_specific(found)
    if not best or any(label not in _lineage(best) for label in found):
        return None
    return "conference paper" if best == "journal article" and _CONFERENCE.search(key) else best


def _lineage(label: str) -> list[str]:
    broader = TYPES[label].broader
    return [label, *_lineage(broader)] if broader else [label]


def most_specific(labels: Iterable[str]) -> str | None:
    """The first type that says something, or a narrower one that follows it."""
    best = None
    for label in labels:
        if best is None or best == "other" or (best in VAGUE and label not in VAGUE) or best in _lineage(label):
            best = label
    return best


type_in = Memo(_read_type)
version_in = Memo(lambda value: terms("versions").get(term_key(_bare(value))))
