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
_CC_NAME = re.compile(
    r"\bcc ?by\b|^attribution\b.*\d \d|\bcreative commons\b.*\b(?:by|attribution|atribucion|namensnennung)"
)
_CC_TERMS = {
    "nc": re.compile(r"\b(?:nc|non? ?comm?ercial|nicht ?kommerziell)\b"),
    "nd": re.compile(r"\b(?:nd|no ?deriv\w*|sin (?:obras? )?deriv\w*|keine ?bearbeitung\w*)\b"),
    "sa": re.compile(r"\b(?:sa|share ?alike|compartir ?igual|gleichen bedingungen)\b"),
}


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
    if re.search(r"\bcc ?(?:0|zero)\b|\bcreative commons zero\b", key):
        return "https://creativecommons.org/publicdomain/zero/1.0/"
    if not (name := _CC_NAME.search(key)):
        return None
    key = key[name.start() :][:150]
    code = "-".join(["by", *(term for term, pattern in _CC_TERMS.items() if pattern.search(key))])
    # Earlier versions have a port for each country, which a name does not settle.
    if re.search(r"\b4 0\b", key):
        return f"https://creativecommons.org/licenses/{code}/4.0/"
    version = re.search(r"\b([123]) ([05])\b", key)
    return f"CC {code.upper()}" + (f" {version[1]}.{version[2]}" if version else "")


rights_in = Memo(_read)


def licence_name(licence: str) -> str:
    """A short name for `Description.licence`: "CC BY-NC 4.0". A URL that has none is returned as it is."""
    if not (match := _CC_URL.search(licence)):
        return licence
    code = match[1].rpartition("/")[2]
    name = {"zero": "CC0", "mark": "Public Domain Mark"}.get(code, f"CC {code.upper()}")
    return f"{name} {match[2]} {(match[3] or '')[1:].upper()}".strip()
