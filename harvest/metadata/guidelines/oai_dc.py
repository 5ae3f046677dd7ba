"""What DRIVER 2.0 and OpenAIRE 3.0 ask of a record in oai_dc."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from lxml import etree

from harvest.metadata.coar import ACCESS, EU_REPO, TYPES, VERSIONS
from harvest.metadata.elements import Element, text_of
from harvest.metadata.fields import Fields, gettext_noop
from harvest.metadata.guidelines.checks import ADVICE, ERROR, WARNING, Check, Verdict, each, present, some
from harvest.metadata.guidelines.values import is_date, is_iso_language, is_media_type, is_plain_text
from harvest.metadata.identifiers import GRANT
from harvest.metadata.links import web_address
from harvest.metadata.xpath import PREFIXES

DC = f"{{{PREFIXES['dc']}}}"
ELEMENTS = {
    *("title", "creator", "subject", "description", "publisher", "contributor", "date", "type", "format"),
    *("identifier", "source", "language", "relation", "coverage", "rights"),
}
TYPE_TERMS = {each.eu_repo for each in TYPES.values()}
ACCESS_TERMS = {each.eu_repo for each in ACCESS.values()}
VERSION_TERMS = {EU_REPO + term for term in VERSIONS}
EMBARGO_END = "info:eu-repo/date/embargoEnd/"

_is_grant = re.compile(rf"{GRANT}[^/]+/[^/]+/[^/]+(?:/|(?:/[^/]*){{3}}/?)?").fullmatch
_is_encoded_relation = re.compile(
    rf"{EU_REPO}(?:altIdentifier/(?:ark|arxiv|doi|hdl|isbn|pissn|eissn|pmid|purl|urn|wos)"
    r"|reference/(?:ark|arxiv|doi|hdl|isbn|issn|pmid|purl|url|urn|wos)|dataset/(?:ark|doi|hdl|purl|url|urn))/\S+"
).fullmatch


def read(root: Element) -> Fields:
    """Values by element, exactly as the repository gives them. Any other element is known by its whole tag."""
    values: Fields = defaultdict(list)
    for element in root.iterchildren(etree.Element):
        name = element.tag.removeprefix(DC)
        if name not in ELEMENTS:
            values["foreign"].append(name)
        elif text := text_of(element):
            values[name].append(text)
    return values


def _has(name: str) -> Callable[[Fields], Verdict]:
    return lambda record: present(record[name])


def _dates(record: Fields) -> list[str]:
    return [value for value in record["date"] if not value.startswith("info:")]


def _starting(values: list[str], prefix: str) -> list[str]:
    return [value for value in values if value.lower().startswith(prefix.lower())]


def _embargo(record: Fields) -> Verdict:
    if ACCESS["embargoed"].eu_repo not in record["rights"]:
        return None
    ends = _starting(record["date"], EMBARGO_END)
    return some(ends, lambda end: len(day := end.removeprefix(EMBARGO_END)) == 10 and is_date(day))


def _in_scope(record: Fields) -> Verdict:
    if not (stated := [value for value in record["rights"] if value in ACCESS_TERMS]):
        return None
    return True if ACCESS["open"].eu_repo in stated or _starting(record["relation"], GRANT) else stated[0]


_ = gettext_noop
COMMON: list[Check[Fields]] = [
    Check(
        "title",
        ERROR,
        _("Has a title"),
        _("Give the title in dc:title, with a colon before a subtitle."),
        _has("title"),
    ),
    Check(
        "creator",
        ERROR,
        _("Has a creator"),
        _("Give each author in a dc:creator of its own, family name first."),
        _has("creator"),
    ),
    Check(
        "date",
        ERROR,
        _("Has a date of publication"),
        _("Give it in dc:date as YYYY, YYYY-MM or YYYY-MM-DD, without a time."),
        lambda record: some(_dates(record), is_date),
    ),
    Check(
        "single-date",
        ADVICE,
        _("Has only one date"),
        _("Leave dates of deposit out of dc:date: harvesters cannot tell them from the date of publication."),
        lambda record: (len(set(dates)) == 1 or "; ".join(dates[:4])) if (dates := _dates(record)) else None,
    ),
    Check(
        "identifier",
        ERROR,
        _("Has a link to the work"),
        _("Give the URL of the landing page or the file in dc:identifier, the best one first."),
        lambda record: some(
            record["identifier"],
            lambda value: web_address(value) or value.lower().startswith(("urn:nbn:", "doi:", "hdl:")),
        ),
    ),
    Check(
        "subject", WARNING, _("Has subjects"), _("Give keywords in dc:subject, if the work has any."), _has("subject")
    ),
    Check(
        "description",
        WARNING,
        _("Has an abstract"),
        _("Give the abstract in dc:description, if the work has one."),
        _has("description"),
    ),
    Check(
        "language", ADVICE, _("Has a language"), _("Give the language of the work in dc:language."), _has("language")
    ),
    Check(
        "language-code",
        WARNING,
        _("The language is an ISO 639 code"),
        _("Use a code such as eng or en, not a name, a country or a locale such as en_US."),
        lambda record: each(record["language"], is_iso_language),
    ),
    Check(
        "format",
        ADVICE,
        _("Has a media type"),
        _("Give the file's IANA media type, such as application/pdf, in dc:format."),
        lambda record: some(record["format"], is_media_type),
    ),
    Check(
        "version",
        ADVICE,
        _("States its version"),
        _("Add a dc:type such as info:eu-repo/semantics/publishedVersion or acceptedVersion."),
        lambda record: present(VERSION_TERMS.intersection(record["type"])),
    ),
    Check(
        "plain-text",
        ADVICE,
        _("Text has no markup or garbled characters"),
        _("Remove HTML, escape special characters once only, and keep text in UTF-8 throughout."),
        lambda record: each(record["title"] + record["creator"] + record["description"], is_plain_text),
    ),
    Check(
        "elements",
        WARNING,
        _("Has only the fifteen Dublin Core elements"),
        _("The oai_dc schema allows no others. Offer them in a richer format instead."),
        lambda record: next(iter(record["foreign"]), True),
    ),
]
PUBLISHER: Check[Fields] = Check(
    "publisher",
    WARNING,
    _("Has a publisher"),
    _("Give the publisher in dc:publisher, if the work has one."),
    _has("publisher"),
)
TYPE_TERM: Check[Fields] = Check(
    "type-term",
    ERROR,
    _("The first type is an info:eu-repo term"),
    _(
        "Make the first dc:type one of the sixteen terms, such as info:eu-repo/semantics/article. Your own term "
        "may follow."
    ),
    lambda record: some(record["type"][:1], TYPE_TERMS.__contains__),
)

DRIVER: list[Check[Fields]] = [
    *COMMON,
    Check("type", ERROR, _("Has a type"), _("Give the kind of publication in dc:type."), _has("type")),
    replace(TYPE_TERM, level=ADVICE),
    replace(PUBLISHER, level=ADVICE),
    Check("rights", ADVICE, _("States its rights"), _("Give the licence in dc:rights, best as a URL."), _has("rights")),
    Check(
        "open",
        ERROR,
        _("Is not marked as closed, restricted or embargoed"),
        _("DRIVER takes only open texts. Offer those in a set named driver."),
        lambda record: each(
            [value for value in record["rights"] if value in ACCESS_TERMS], ACCESS["open"].eu_repo.__eq__
        ),
    ),
]

OPENAIRE_3: list[Check[Fields]] = [
    *COMMON,
    TYPE_TERM,
    PUBLISHER,
    Check(
        "access",
        ERROR,
        _("States its access level"),
        _("Add a dc:rights of info:eu-repo/semantics/openAccess, embargoedAccess, restrictedAccess or closedAccess."),
        lambda record: some(record["rights"], ACCESS_TERMS.__contains__),
    ),
    Check(
        "embargo",
        ERROR,
        _("An embargo has an end"),
        _("Add a dc:date of info:eu-repo/date/embargoEnd/YYYY-MM-DD."),
        _embargo,
    ),
    Check(
        "grant",
        ERROR,
        _("Grants are well formed"),
        _("Write info:eu-repo/grantAgreement/Funder/Programme/ProjectID, which /Jurisdiction/Name/Acronym may follow."),
        lambda record: each(_starting(record["relation"], GRANT), _is_grant),
    ),
    Check(
        "scope",
        WARNING,
        _("Is open or names its funding"),
        _("Add the grant in dc:relation, or leave the record out of the openaire set."),
        _in_scope,
    ),
    Check(
        "relation",
        WARNING,
        _("Encoded relations are well formed"),
        _(
            "Write info:eu-repo/semantics/altIdentifier, reference or dataset, then a listed scheme such as /doi/, "
            "then the identifier."
        ),
        lambda record: each(_starting(record["relation"], EU_REPO), _is_encoded_relation),
    ),
    Check(
        "licence",
        ADVICE,
        _("States its licence"),
        _("Give the licence in dc:rights, best as a URL."),
        lambda record: present(set(record["rights"]) - ACCESS_TERMS),
    ),
    Check("source", ADVICE, _("Cites its source"), _("Cite the journal or book in dc:source."), _has("source")),
]
