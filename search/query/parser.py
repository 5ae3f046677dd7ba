"""From what a reader types to a query tree. Nothing is a syntax error: what is not syntax is words."""

import re
from collections import deque
from urllib.parse import unquote

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from harvest.metadata.coar import TYPES
from harvest.metadata.identifiers import GRANT, identifier_in
from harvest.metadata.languages import languages_in
from harvest.metadata.resource_types import type_in
from search.fields import TEXT_FIELDS
from search.links.keys import ALL_KINDS, grant_key, link_key
from search.query.tree import EVERYTHING, NOTHING, Node, Not, Phrase, Prefix, Range, Value, Word, all_of, any_of
from search.text import identifier_key, units, words

MAX_LENGTH = 1000
MAX_DEPTH = 10
MAX_WORDS = 200
MAX_PREFIXES = 10
SHORTEST_PREFIX = 2
LONGEST_NAME = 5

FIELD_NAMES = {name: field.name for field in TEXT_FIELDS.values() for name in (field.name, *field.aliases)} | {
    **{name: name for name in ("year", "repository", "language", "type", "access", "cites", "related", "grant")},
    **dict.fromkeys(("identifier", "doi", "isbn", "issn"), "identifier"),
}
QUOTES = '"“”„«»＂'
_DOI = r"\b10\.[0-9]{4,9}(?:/|%2[fF])"
_ISBN = r"isbn(?:-1[03])?:?\s*(?:97[89][- ]?)?(?:[0-9][- ]?){9}[0-9x]\b"
_ISSN = r"(?:[ep]-?)?issn:?\s*[0-9]{4}-?[0-9]{3}[0-9x]\b"
_TOKEN = re.compile(
    rf"""(?P<doi>[\[<]?(?i:doi:?\s*)?(?i:(?:https?://|(?:dx\.|www\.)?doi\.org)[^\s()]*?)?{_DOI}[^\s{QUOTES}]+)
    |(?P<number>(?i:{_ISBN}|{_ISSN}))
    |(?P<field>(?i:{"|".join(FIELD_NAMES)}):(?=\S))
    |(?P<phrase>[{QUOTES}][^{QUOTES}]*[{QUOTES}])
    |(?P<open>\()|(?P<close>\))
    |(?P<chunk>[^\s(){QUOTES}]+)""",
    re.VERBOSE,
)
_YEARS = re.compile(r"([0-9]{1,4})?(?:(\.\.|-|–)([0-9]{1,4})?)?")
_BARE_YEARS = re.compile(r"[0-9]{4}\.\.[0-9]{4}")
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_PERIOD = re.compile(f"(?:{_YEAR.pattern})-(?:{_YEAR.pattern})")
# Words after a minus sign at the end of a query, but not the shortened compound of "Sozialrecht und -politik".
_EXCLUDED = re.compile(
    rf"""(?<=[\w)*{QUOTES}])(?<!\bund)(?<!\boder)(?<!\bsowie)(?<!\b(?:och|and|NOT))(?<!\b(?:og|ja|en|of))
    (?:\ -(?:[^\W\d_][^\s(){QUOTES}]++|[{QUOTES}][^{QUOTES}]++[{QUOTES}]))++$""",
    re.VERBOSE,
)
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_LINKS = ("cites", "related", "grant")
_OPERATORS = ("AND", "OR", "NOT")


def parse(text: str) -> Node:
    """Raises ValidationError only for a query past one of the limits."""
    if len(text) > MAX_LENGTH:
        raise _refusal(_("This search is too long. Please shorten it to %(limit)s characters."), MAX_LENGTH)
    if text.strip() in ("", "*"):
        return EVERYTHING
    # What holds nothing but syntax, such as "NOT", is looked for as words.
    return _Parser(text).alternatives(None, 0) or _Parser(text).chunk(text.replace("*", " "), None) or NOTHING


def saved_query(text: str) -> Node:
    """Like `parse`, where nobody is there to be told: a query past a limit matches nothing."""
    try:
        return parse(text)
    except ValidationError:
        return NOTHING


def parse_years(text: str) -> Range | None:
    """Reads 2020, 2010..2020, 2010-2020, 2010.. and ..2020."""
    match = _YEARS.fullmatch(text.strip())
    if not match or not (match[1] or match[3]):
        return None
    first, last = (int(year) if year else None for year in (match[1], match[3] if match[2] else match[1]))
    if first is not None and last is not None and first > last:
        first, last = last, first
    return Range("year", first, last)


def unquoted(text: str) -> str:
    return " ".join(re.sub(f"[{QUOTES}]", " ", text).split())


def self_contained(text: str) -> str:
    """The query written so that no stray quote, bracket or operator of it takes hold of what is put beside it."""
    pieces: list[str] = []
    depth = 0
    for kind, value in [*_tokens(text), ("end", "")]:
        while kind in ("close", "end") and pieces and (pieces[-1].strip() in _OPERATORS or pieces[-1].endswith(":")):
            pieces.pop()
        if kind != "close" or depth:
            depth += (kind == "open") - (kind == "close")
            pieces.append(value if kind in ("open", "field") else f"{value} ")
    written = "".join(pieces).replace(" ) ", ") ").strip() + ")" * depth
    return f"({written})" if "OR " in pieces else written


def name_orders(text: str) -> list[Node]:
    """A name as "given family" and as "family, given", wherever the one ends and the other begins."""
    parts = [part for part in re.split(r"[\s,，]+", text) if words(part)]
    if not 1 < len(parts) <= LONGEST_NAME:
        return []
    return [Phrase(tuple(words(" ".join(parts[cut:] + parts[:cut]))), "creator") for cut in range(len(parts))]


def _refusal(message: object, limit: int) -> ValidationError:
    return ValidationError(str(message), code="limit", params={"limit": limit})


def _tokens(text: str) -> deque[tuple[str, str]]:
    tokens: deque[tuple[str, str]] = deque()
    text = _EXCLUDED.sub(lambda excluded: excluded[0].replace(" -", " NOT "), text)
    position = 0
    while match := _TOKEN.search(text, position):
        kind, value = match.lastgroup or "", match[0]
        if kind == "doi":  # it may hold brackets, but not the punctuation of the sentence around it
            while value[-1] in ".,;]>。" or (value[-1] == ")" and value.count(")") > value.count("(")):
                value = value[:-1]
        tokens.append((value if value in _OPERATORS else kind, value))
        position = match.start() + len(value)
    return tokens


class _Parser:
    """Recursive descent. NOT binds tightest, then AND, then OR; None stands for a part with no words."""

    def __init__(self, text: str) -> None:
        self.tokens = _tokens(text)
        self.words = self.prefixes = 0

    def alternatives(self, field: str | None, depth: int) -> Node | None:
        if depth > MAX_DEPTH:
            raise _refusal(_("This search is nested too deeply. Please use at most %(limit)s levels."), MAX_DEPTH)
        groups: list[list[Node]] = [[]]
        is_negated, next_field = False, field
        while self.tokens:
            kind, value = self.tokens.popleft()
            if kind == "close" and depth:
                break
            if kind == "OR":
                groups.append([])
            elif kind == "NOT":
                is_negated = not is_negated
            elif kind == "field":
                next_field = FIELD_NAMES.get(value[:-1].lower(), field)
            elif kind not in ("AND", "close"):
                if node := self.operand(kind, value, next_field, depth):
                    groups[-1].append(Not(node) if is_negated else node)
                is_negated, next_field = False, field
        parts = [_citation(group) for group in groups if group]
        return any_of(parts) if parts else None

    def operand(self, kind: str, value: str, field: str | None, depth: int) -> Node | None:
        if kind == "open":
            return self.alternatives(field, depth + 1)
        if kind == "phrase":
            value = value[1:-1]
        self.words += 1 if kind == "doi" or field in _LINKS else len(words(value))
        if self.words > MAX_WORDS:
            raise _refusal(_("This search has too many words. Please use at most %(limit)s."), MAX_WORDS)
        if field in _LINKS:
            return _link(field, value)
        if kind == "doi":
            address = value.lstrip("[<").lower()  # which may be a record's own, with a DOI inside
            doi = re.split(f"(?={_DOI})", address, maxsplit=1)[-1]
            return _any_identifier([unquote(doi), unquote(re.split("[?#]", doi)[0]), address])
        if field == "year":
            return parse_years(value) or NOTHING
        if field == "identifier" or kind == "number":
            return _identifier(value)
        if field and field not in TEXT_FIELDS:
            return Value(field, tuple(dict.fromkeys([value, value.lower(), *_meanings(field, value)])))
        return self.phrase(value, field) if kind == "phrase" else self.chunk(value, field)

    def phrase(self, text: str, field: str | None) -> Node | None:
        if not (phrase := tuple(words(text))):
            return None
        if text.rstrip().endswith("*") and len(phrase[-1]) >= SHORTEST_PREFIX:
            self.count_prefix()
            return Phrase(phrase, field, is_prefix=True) if len(phrase) > 1 else Prefix(phrase[0], field)
        return any_of([Phrase(phrase, field), *(name_orders(text)[1:] if field in (None, "creator") else [])])

    def count_prefix(self) -> None:
        self.prefixes += 1
        if self.prefixes > MAX_PREFIXES:
            raise _refusal(_("Please use * on at most %(limit)s words."), MAX_PREFIXES)

    def chunk(self, text: str, field: str | None) -> Node | None:
        if not field and _BARE_YEARS.fullmatch(text):
            return parse_years(text)
        nodes: list[Node] = [
            Word(unit[0], field) if len(unit) == 1 else Phrase(unit, field) for unit in units(_POSSESSIVE.sub("", text))
        ]
        if not nodes:
            return None
        last = nodes[-1]
        if text.endswith("*") and isinstance(last, Word) and len(last.text) >= SHORTEST_PREFIX:
            nodes[-1] = Prefix(last.text, field)
            self.count_prefix()
        bare = text.strip(".,;:[]")
        if not field and _YEAR.fullmatch(bare):
            return any_of([*nodes, Range("year", int(bare), int(bare))])
        if (
            not field
            and not _PERIOD.fullmatch(bare)
            and (identifier_in(bare) or bare.startswith(("http://", "https://")))
        ):
            return any_of([all_of(nodes), _identifier(bare)])
        return all_of(nodes)


def _identifier(text: str) -> Value:
    known = [identifier_in(label + text) for label in ("", "ISBN ", "ISSN ")]
    return _any_identifier([text, *(name.partition(":")[2] for name in known if name)])


def _any_identifier(spellings: list[str]) -> Value:
    return Value("identifier", tuple(dict.fromkeys(map(identifier_key, spellings))))


def _link(field: str, text: str) -> Value:
    if field == "grant":
        return Value("link", (grant_key("/".join(text.removeprefix(GRANT).split("/")[:3])),))
    identifier = identifier_in(text) or f"url:{text}"
    return Value("link", tuple(link_key(kind, identifier) for kind in (ALL_KINDS if field == "related" else [field])))


def _meanings(field: str, value: str) -> list[str]:
    """What cleaning would make of the value, had a repository given it."""
    if field == "type" and (label := type_in[value]):
        return _with_narrower(label)
    return list(languages_in[value] or ()) if field == "language" else []


def _with_narrower(label: str) -> list[str]:
    # COAR files a chapter under "book", where no reader would.
    narrower = [each.label for each in TYPES.values() if each.broader == label and each.label != "book part"]
    return [label, *(name for each in narrower for name in _with_narrower(each))]


def _citation(parts: list[Node]) -> Node:
    """A DOI among many words is a pasted citation, and the DOI alone is enough to find the work."""
    dois = [part for part in parts if isinstance(part, Value) and part.field == "identifier"]
    rest = [part for part in parts if part not in dois]
    if len(dois) == 1 and sum(isinstance(part, Word | Phrase) for part in rest) >= 3:
        conditions = [part for part in rest if isinstance(part, Not | Value | Range)]
        return all_of([any_of([dois[0], all_of(part for part in rest if part not in conditions)]), *conditions])
    return all_of(parts)
