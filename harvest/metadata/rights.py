"""Access rights and licences."""

import re
from typing import NamedTuple

from harvest.metadata.links import web_address
from harvest.metadata.memo import Memo
from harvest.metadata.vocabulary import LONGEST_TERM, term_key, terms

LONGEST_STATEMENT = 2000

_VOCABULARY = re.compile(
    r"(?:info:eu-repo/semantics|https?://purl\.org/(?:coar/access_right|eprint/accessRights))/", re.I
)
_CC_URL = re.compile(
    r"creativecommons\.org/(licen[sc]es/(?:by(?:-n[cd]|-sa){0,2})|publicdomain/(?:zero|mark))/(\d\.\d)(/(?:[a-z]{2}|igo)\b)?",
    re.I,
)
_OTHER_URL = re.compile(
    r"https?://(?:www\.)?(?:rightsstatements\.org/(?:vocab|page)|opensource\.org/licenses|spdx\.org/licenses"
    r"|opendatacommons\.org/licenses|gnu\.org/licenses|apache\.org/licenses|arxiv\.org/licenses)/[^\s\"<>)]+"
)
_ATTRIBUTION = "(?:attribution|atribucion|reconocimiento|atribuicao|attribuzione|namensnennung|paternite)"
_CC_NAME = re.compile(
    rf"\b(?:cc|creative ?commons(?: licen[cs]e)?(?: \d \d)?) ?by\b|^{_ATTRIBUTION}\b(?=.*\d \d)"
    rf"|\b(?:cc|creative ?commons)(?: \w+){{0,4}}? {_ATTRIBUTION}\b"
)
_CC_TERMS = {
    "nc": "nc|n(?:on?|ao) ?comm?ercial(?:e|es)?|uso nao comercial|nicht ?kommerziell|keine kommerzielle nutzung"
    "|pas d utilisation commerciale",
    "nd": r"nd|no ?deriv\w*(?: works?)?|s(?:in|em) ?(?:obras? ?)?deriv\w*|keine ?bearbeitung\w*|pas de modifications?"
    "|non opere derivate|proibicao de realizacao de obras derivadas",
    "sa": "sa|share ?alike|compartir ?igual|compartilha ?igual|(?:weitergabe unter )?gleichen bedingungen"
    "|partage dans les memes conditions|condividi allo stesso modo",
}
_CC_PART = re.compile(
    rf" (?:{'|'.join(f'(?P<{code}>{term})' for code, term in _CC_TERMS.items())}|(?P<version>[1-4] [05])"
    rf"|{_ATTRIBUTION}|cc|by|creative commons|licen[cs]e|international|unported|generic)\b"
)
# Signs of each condition in words that we do not know. A licence must never come out freer than it is.
_CC_SIGNS = {
    "nc": re.compile(r"\bnc\b|\b(?:n[oai]\w*|pas|kein\w*|sin|sem) (?:\w+ ){0,2}[ck]omm?er|\bnon?[ck]omm?er"),
    "nd": re.compile(r"\bnd\b|\b(?:n[oai]\w*|pas|kein\w*|sin|sem) (?:\w+ ){0,2}(?:deriv|modif|bearbeit)"),
    "sa": re.compile(r"\b(?:by|nc) sa\b|alike|igual|identique|mesma licen|misma licen|gleiche|stesso"),
}
_DENIAL = re.compile(r"\b(?:not|nicht) (?:\w+ ){0,5}$")


class Rights(NamedTuple):
    access: str | None
    licence: str | None
    is_term: bool  # the value is a term and says nothing more, unlike a statement


def _read(value: str) -> Rights:
    value = value[:LONGEST_STATEMENT]
    known = terms("access")
    if len(value) <= LONGEST_TERM and (access := known.get(term_key(_VOCABULARY.sub("", value)))):
        return Rights(access, None, True)
    # "Open access; some rights reserved" states access. Prose that mentions it may deny it, so is not read.
    lead = term_key(re.split(r"[.;,:(]| - | until ", value, maxsplit=1)[0])
    access = known.get(lead) if " " in lead or lead == "embargoed" else None
    licence = _licence(value)
    return Rights(access, licence, bool(licence) and " " not in value)


def _licence(value: str) -> str | None:
    if match := _CC_URL.search(value):
        path = f"{match[1]}/{match[2]}{match[3] or ''}".lower().replace("licences", "licenses")
        return f"https://creativecommons.org/{path}/"
    if match := _OTHER_URL.search(value):
        return web_address(match[0].rstrip(".,;"))
    key = term_key(value)
    name = _CC_NAME.search(key) or re.search(r"\b(?P<zero>cc ?(?:0|zero)|creative commons zero)\b", key)
    if not name or _DENIAL.search(key[: name.start()][-100:]):
        return None
    if name.lastgroup == "zero":
        return "https://creativecommons.org/publicdomain/zero/1.0/"
    # Only what follows without a break is part of the name: "CC BY, published by Acme SA" is not share-alike.
    parts, end = {}, name.end()
    while part := _CC_PART.match(key, end):
        parts[part.lastgroup], end = part[0].strip(), part.end()
    if any(code not in parts and sign.search(key[end : end + 150]) for code, sign in _CC_SIGNS.items()):
        return None
    code = "-".join(["by", *(term for term in _CC_TERMS if term in parts)])
    version = parts.get("version", "").replace(" ", ".")
    # Earlier versions have a port for each country, which a name does not settle.
    if version == "4.0":
        return f"https://creativecommons.org/licenses/{code}/4.0/"
    return f"CC {code.upper()} {version}".strip()


rights_in = Memo(_read)


def licence_name(licence: str) -> str:
    """A short name for `Description.licence`: "CC BY-NC 4.0". A URL that has none is returned as it is."""
    if not (match := _CC_URL.search(licence)):
        return licence
    code = match[1].rpartition("/")[2]
    name = {"zero": "CC0", "mark": "Public Domain Mark"}.get(code, f"CC {code.upper()}")
    return f"{name} {match[2]} {(match[3] or '')[1:].upper()}".strip()
