"""DOI, Handle, ISBN, ISSN, arXiv, PubMed, URN, ARK, ORCID and grant identifiers, in one spelling each."""

import re
from operator import mul
from urllib.parse import unquote

from harvest.metadata.links import LONGEST_URL

GRANT = "info:eu-repo/grantAgreement/"

_ENCODED = re.compile(r"info:eu-repo/semantics/(?:altIdentifier|reference|dataset)/(\w+)/", re.I)
_DOI = re.compile(r"10\.(?<![\w.]10\.)\d{4,9}(?:\.\d+)*/[^\s\"]+")
_RESOLVED = re.compile(
    r"https?://(?:www\.|dx\.)?(?:(?P<doi>doi\.org)|(?P<hdl>hdl\.handle\.net)|(?P<arxiv>arxiv\.org/abs)"
    r"|(?P<pmid>pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)|(?P<urn>nbn-resolving\.(?:org|de)|urn\.fi))/",
    re.I,
)
_LABEL = re.compile(
    r"\(?(?:urn:|info:)?(?:[ep]-?(?=is))?(doi|hdl|handle|isbn|issn|arxiv|pmid|pmcid|pmc|url)"
    r"(?:-?1[03](?=[): ]))?[):/ ]*",
    re.I,
)
_ISBN = re.compile(r"(?:97[89])?\d{9}[\dX](?!\d)")
_ISSN = re.compile(r"(\d{4})[- ]?(\d{3}[\dX])(?![\d-])")
_SHAPES = {
    "hdl": re.compile(r"\d[\d.]*/[^\s?#]+"),
    "arxiv": re.compile(r"\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7}"),
    "pmid": re.compile(r"\d{1,9}"),
    "pmc": re.compile(r"PMC\d+"),
}
_OPENING = {")": "(", "]": "[", ">": "<"}
_SAME_SCHEME = {"handle": "hdl", "pmcid": "pmc"}
_ORCID = re.compile(r"(?:https?://)?(?:orcid(?:\.org/|[: ]{1,3}))?\b((?:\d{4}-){3}\d{3}[\dX])\b", re.I)


def identifier_in(value: str) -> str | None:
    """The identifier that a value holds, as "scheme:value"."""
    if len(value) > LONGEST_URL:
        return None
    if value.startswith("http"):
        if not (match := _RESOLVED.match(value)):
            return None
        return _of_scheme(match.lastgroup or "", unquote(value[match.end() :].partition("?")[0]))
    if value.startswith("10.") and (doi := _doi(value)):
        return doi
    if value[:1] == "i" and (match := _ENCODED.match(value)):
        value = f"{match[1]}:{value[match.end() :]}"
    if match := _LABEL.match(value):
        scheme = match[1].lower()
        return _of_scheme(_SAME_SCHEME.get(scheme, scheme), value[match.end() :])
    if "10." in value and (doi := _doi(value)):
        return doi
    if value[:4].lower() in ("urn:", "ark:"):
        return _of_scheme(value[:3].lower(), value)
    if value[:1].isdigit():
        return _issn(value) if value[4:5] == "-" else _isbn(value)
    return None


def _of_scheme(scheme: str, value: str) -> str | None:
    if scheme == "isbn":
        return _isbn(value)
    if scheme == "issn":
        return _issn(value.replace("-", "", 1))
    if scheme == "doi" or (scheme == "hdl" and value.startswith("10.")):
        return _doi(value)
    if scheme in ("urn", "ark"):
        if " " in value or value[:4].lower() != f"{scheme}:":
            return None
        return value[:8].lower() + value[8:] if value[:8].lower() == "urn:nbn:" else scheme + value[3:]
    if value.startswith("http"):
        return f"{scheme}:{found.partition(':')[2]}" if (found := identifier_in(value)) and scheme in found else None
    match = _SHAPES[scheme].match(value) if scheme in _SHAPES else None
    return f"{scheme}:{match[0]}" if match else None


def _doi(value: str) -> str | None:
    if not (match := _DOI.search(value)):
        return None
    doi = match[0].rstrip(".,;")
    if (opening := _OPENING.get(doi[-1])) and doi.count(doi[-1]) > doi.count(opening):
        doi = doi[:-1].rstrip(".,;")
    return f"doi:{doi.lower()}" if doi.isprintable() and not doi.endswith("/") else None


def _isbn(value: str) -> str | None:
    """Always as thirteen digits, so that both forms of one number are equal."""
    if not (value.isascii() and value.isdigit()):
        value = re.sub("[-‐‑–]| (?=[0-9X])", "", value.upper()).encode("ascii", "replace").decode()
    if not (match := _ISBN.match(value)):
        return None
    isbn = match[0]
    if len(isbn) == 10:
        if not _sums_to_eleven(isbn):
            return None
        isbn = f"978{isbn[:9]}"
        return f"isbn:{isbn}{_ean_check(isbn)}"
    return f"isbn:{isbn}" if isbn[12] == _ean_check(isbn[:12]) else None


def _ean_check(twelve: str) -> str:
    codes = twelve.encode()  # each is its digit plus 48, and the weights add up to 24
    return str((48 * 24 - sum(codes) - 2 * sum(codes[1::2])) % 10)


def _issn(value: str) -> str | None:
    match = _ISSN.match(value.upper()) if value[:9].isascii() else None
    return f"issn:{match[1]}-{match[2]}" if match and _sums_to_eleven(match[1] + match[2]) else None


def _sums_to_eleven(number: str) -> bool:
    codes = number.replace("X", ":").encode()  # the character after 9
    size = len(codes)
    return (sum(map(mul, codes, range(size, 0, -1))) - 24 * size * (size + 1)) % 11 == 0


def split_orcid(name: str) -> tuple[str, str | None]:
    """A name without the ORCID iD that is written in it, and the iD if its check digit is right."""
    if not (match := _ORCID.search(name)):
        return name, None
    orcid, total = match[1].upper(), 0
    for digit in orcid.replace("-", "")[:-1]:
        total = (total + int(digit)) * 2
    rest = name[: match.start()].rstrip(" ;,|([<") + name[match.end() :].lstrip(")]>")
    return rest.strip(" ;,|"), orcid if orcid[-1] == "0123456789X"[(12 - total % 11) % 11] else None


def grant_in(value: str) -> str | None:
    """As "funder/programme/number", with a slash inside a part still written %2F."""
    parts = value.removeprefix(GRANT).split("/", 3)[:3]
    return "/".join(parts) if len(parts) == 3 and parts[0] and parts[2] else None
