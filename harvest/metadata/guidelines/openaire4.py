"""What OpenAIRE 4.0 asks of a record. Where its text and its schema disagree, either form passes."""

from collections.abc import Callable, Container

from harvest.metadata.coar import ACCESS, TYPES, VERSION_URI, VERSIONS
from harvest.metadata.elements import Element, text_of
from harvest.metadata.fields import gettext_noop
from harvest.metadata.guidelines.checks import ADVICE, ERROR, WARNING, Check, Verdict, each, present
from harvest.metadata.guidelines.values import is_date, is_language_tag, is_media_type, is_plain_text
from harvest.metadata.links import web_address
from harvest.metadata.xpath import PREFIXES

Test = Callable[[Element], Verdict]

TITLE = "datacite:titles/datacite:title"
CREATOR = "datacite:creators/datacite:creator"
CONTRIBUTOR = "datacite:contributors/datacite:contributor"
FUNDING = "oaire:fundingReferences/oaire:fundingReference"
DATE = "datacite:dates/datacite:date[@dateType='{}']"

TYPE_URIS = {each.uri for each in TYPES.values()}
GENERAL_TYPES = {"literature", "dataset", "software", "other research product"}
TITLE_TYPES = {None, "AlternativeTitle", "Subtitle", "TranslatedTitle", "Other"}
IDENTIFIER_TYPES = {"ARK", "DOI", "Handle", "HANDLE", "PURL", "URL", "URN"}
ACCESS_URIS = {each.uri for each in ACCESS.values()}
VERSION_CODES = [code for code, _label in VERSIONS.values()]
VERSION_URIS = {
    VERSION_URI + code for code in [*VERSION_CODES, "c_dc82b40f9837b551", "c_fa2ee174bc00049f", "c_be7fb7dd8ff6fe43"]
}
VERSIONED_TYPES = {each.uri for each in TYPES.values() if each.term in ("article", "preprint")}


def _all(element: Element, path: str) -> list[Element]:
    return element.findall(path, PREFIXES)


def _texts(element: Element, path: str) -> list[str]:
    return [text for found in _all(element, path) if (text := text_of(found))]


def _has(path: str) -> Test:
    return lambda root: present(_texts(root, path))


def _each(path: str, is_right: Callable[[Element], object]) -> Test:
    def test(root: Element) -> Verdict:
        elements = _all(root, path)
        return next((_shown(element) for element in elements if not is_right(element)), True) if elements else None

    return test


def _one(path: str, is_right: Callable[[Element], object]) -> Test:
    def test(root: Element) -> Verdict:
        elements = _all(root, path)
        return True if len(elements) == 1 and is_right(elements[0]) else "; ".join(map(_shown, elements[:3]))

    return test


def _shown(element: Element) -> str:
    attributes = [f'{name!s}="{value!s}"' for name, value in element.items()]
    return " ".join([*text_of(element).split(), *attributes]) or "(empty)"


def _is_named(person: Element, role: str) -> bool:
    names = [name for name in _all(person, f"datacite:{role}Name") if text_of(name)]
    has_schemes = all(each.get("nameIdentifierScheme") for each in _all(person, "datacite:nameIdentifier"))
    return bool(names) and names[0].get("nameType") in (None, "Personal", "Organizational") and has_schemes


def _uri(element: Element) -> str | None:
    return element.get("rightsURI") or element.get("uri")


def _refers_to(root: Element, path: str, uris: Container[str | None]) -> bool:
    return any(_uri(element) in uris for element in _all(root, path))


def _embargo(root: Element) -> Verdict:
    if not _refers_to(root, "datacite:rights", [ACCESS["embargoed"].uri]):
        return None
    start, end = _texts(root, DATE.format("Accepted")), _texts(root, DATE.format("Available"))
    return each(start + end, is_date) if start and end else ""


def _version(root: Element) -> Verdict:
    if not _refers_to(root, "oaire:resourceType", VERSIONED_TYPES):
        return present(_texts(root, "oaire:version"))
    return _one("oaire:version", lambda version: version.get("uri") in VERSION_URIS)(root)


_ = gettext_noop
OPENAIRE_4: list[Check[Element]] = [
    Check(
        "root",
        ERROR,
        _("The root element is oaire:resource"),
        _("Use the namespace http://namespace.openaire.eu/schema/oaire/."),
        lambda root: root.tag == f"{{{PREFIXES['oaire']}}}resource" or root.tag,
    ),
    Check("title", ERROR, _("Has a title"), _("Give it in datacite:titles/datacite:title."), _has(TITLE)),
    Check(
        "title-type",
        ERROR,
        _("Title types are from the list"),
        _("Use AlternativeTitle, Subtitle, TranslatedTitle or Other, or leave titleType out."),
        _each(TITLE, lambda title: title.get("titleType") in TITLE_TYPES),
    ),
    Check(
        "creator",
        ERROR,
        _("Has a creator"),
        _("Give each author in datacite:creators/datacite:creator."),
        _has(CREATOR),
    ),
    Check(
        "creator-form",
        ERROR,
        _("Creators are well formed"),
        _(
            "Each needs a creatorName. A nameType is Personal or Organizational, and a nameIdentifier needs a "
            "nameIdentifierScheme."
        ),
        _each(CREATOR, lambda person: _is_named(person, "creator")),
    ),
    Check(
        "date",
        ERROR,
        _("Has one date of publication"),
        _('Give one datacite:date with dateType="Issued", as YYYY, YYYY-MM or YYYY-MM-DD.'),
        _one(DATE.format("Issued"), lambda date: is_date(text_of(date))),
    ),
    Check(
        "type",
        ERROR,
        _("Has one COAR resource type"),
        _(
            "Give one oaire:resourceType with a COAR uri and a resourceTypeGeneral of literature, dataset, "
            "software or other research product."
        ),
        _one(
            "oaire:resourceType",
            lambda kind: kind.get("uri") in TYPE_URIS and kind.get("resourceTypeGeneral") in GENERAL_TYPES,
        ),
    ),
    Check(
        "identifier",
        ERROR,
        _("Has one identifier"),
        _("Give one datacite:identifier with an identifierType of ARK, DOI, HANDLE, PURL, URL or URN."),
        _one(
            "datacite:identifier",
            lambda identifier: text_of(identifier) and identifier.get("identifierType") in IDENTIFIER_TYPES,
        ),
    ),
    Check(
        "access",
        ERROR,
        _("States its access level"),
        _("Give one datacite:rights whose rightsURI is a COAR access right."),
        _one("datacite:rights", lambda rights: _uri(rights) in ACCESS_URIS),
    ),
    Check(
        "embargo",
        ERROR,
        _("An embargo has a start and an end"),
        _("Give the start as a datacite:date of type Accepted, and the end as one of type Available."),
        _embargo,
    ),
    Check(
        "contributor",
        ERROR,
        _("Contributors are well formed"),
        _("Each needs a contributorType and a contributorName."),
        _each(CONTRIBUTOR, lambda person: person.get("contributorType") and _is_named(person, "contributor")),
    ),
    Check(
        "funder",
        ERROR,
        _("Funding names its funder"),
        _("Give an oaire:funderName in each funding reference."),
        _each(FUNDING, lambda funding: _texts(funding, "oaire:funderName")),
    ),
    Check(
        "award",
        WARNING,
        _("Funding names its award"),
        _("Give an oaire:awardNumber in each funding reference that has one."),
        _each(FUNDING, lambda funding: _texts(funding, "oaire:awardNumber")),
    ),
    Check(
        "language",
        WARNING,
        _("Has a language"),
        _("Give the language of the work in dc:language."),
        _has("dc:language"),
    ),
    Check(
        "language-code",
        WARNING,
        _("The language is an ISO 639 or BCP 47 code"),
        _("Use a code such as eng, en or en-US."),
        lambda root: each(_texts(root, "dc:language"), is_language_tag),
    ),
    Check(
        "publisher",
        WARNING,
        _("Has a publisher"),
        _("Give the publisher in dc:publisher, if the work has one."),
        _has("dc:publisher"),
    ),
    Check(
        "description",
        WARNING,
        _("Has an abstract"),
        _("Give the abstract in dc:description, if the work has one."),
        _has("dc:description"),
    ),
    Check(
        "subject",
        WARNING,
        _("Has subjects"),
        _("Give keywords in datacite:subjects/datacite:subject, if the work has any."),
        _has("datacite:subjects/datacite:subject"),
    ),
    Check(
        "file",
        WARNING,
        _("Links to its file"),
        _("Give the file's URL in oaire:file, if there is a file."),
        _has("oaire:file"),
    ),
    Check(
        "file-form",
        ADVICE,
        _("Files are described"),
        _("Each oaire:file is an HTTP URL with an accessRightsURI, a mimeType and an objectType."),
        _each(
            "oaire:file",
            lambda file: (
                web_address(text_of(file)) and all(map(file.get, ("accessRightsURI", "mimeType", "objectType")))
            ),
        ),
    ),
    Check(
        "alternate-identifier",
        ERROR,
        _("Alternate identifiers have a type"),
        _("Give each an alternateIdentifierType."),
        _each("datacite:alternateIdentifiers/*", lambda identifier: identifier.get("alternateIdentifierType")),
    ),
    Check(
        "related-identifier",
        ERROR,
        _("Related identifiers have a type and a relation"),
        _("Give each a relatedIdentifierType and a relationType."),
        _each(
            "datacite:relatedIdentifiers/*",
            lambda identifier: identifier.get("relatedIdentifierType") and identifier.get("relationType"),
        ),
    ),
    Check(
        "licence",
        ADVICE,
        _("States its licence"),
        _("Give one oaire:licenseCondition with the licence's name and uri."),
        _one("oaire:licenseCondition", lambda licence: licence.get("uri")),
    ),
    Check(
        "version",
        ADVICE,
        _("States its version"),
        _("Give one oaire:version. For articles and preprints it needs a COAR uri."),
        _version,
    ),
    Check(
        "format",
        ADVICE,
        _("Has a media type"),
        _("Give the file's IANA media type, such as application/pdf, in dc:format."),
        lambda root: present(any(map(is_media_type, _texts(root, "dc:format")))),
    ),
    Check(
        "plain-text",
        ADVICE,
        _("Text has no markup or garbled characters"),
        _("Remove HTML, escape special characters once only, and keep text in UTF-8 throughout."),
        lambda root: each(_texts(root, TITLE) + _texts(root, "dc:description"), is_plain_text),
    ),
]
