"""`oai_openaire`: the OpenAIRE Guidelines for Literature Repositories 4.0."""

from harvest.metadata.coar import ACCESS, TYPES, VERSION_URI, VERSIONS
from harvest.metadata.description import Description
from harvest.metadata.relations import datacite_name
from publish.oai.dublin_core import DC
from publish.oai.text import XSI, attribute, element, elements, wrap

NAMESPACE = "http://namespace.openaire.eu/schema/oaire/"
SCHEMA = "https://www.openaire.eu/schema/repo-lit/4.0/openaire.xsd"

_START = (
    f'<oaire:resource xmlns:oaire="{NAMESPACE}" xmlns:datacite="http://datacite.org/schema/kernel-4" '
    f'{DC} {XSI} xsi:schemaLocation="{NAMESPACE} {SCHEMA}">'
)
_TYPES = {
    label: element("oaire:resourceType", label, f' resourceTypeGeneral="{kind.general}" uri="{kind.uri}"')
    for label, kind in TYPES.items()
}
_ACCESS = {
    level: element("datacite:rights", right.label, f' rightsURI="{right.uri}"') for level, right in ACCESS.items()
}
_VERSIONS = {
    term: element("oaire:version", label, f' uri="{VERSION_URI}{code}"') for term, (code, label) in VERSIONS.items()
}
# DataCite's names for our schemes.
_SCHEMES = {"hdl": "Handle", "arxiv": "arXiv"} | {
    scheme: scheme.upper() for scheme in ("doi", "url", "urn", "ark", "isbn", "issn", "pmid")
}
_ORCID = ' nameIdentifierScheme="ORCID" schemeURI="https://orcid.org"'


def write(found: Description) -> str:
    titles = element("datacite:title", found.title) + "".join(
        [element("datacite:title", title, ' titleType="AlternativeTitle"') for title in found.other_titles]
    )
    dates = element("datacite:date", found.date, ' dateType="Issued"') + element(
        "datacite:date", found.embargo_end, ' dateType="Available"'
    )
    licence = f' uri="{attribute(found.licence)}"' if found.licence and found.licence.startswith("http") else ""
    own = [f"doi:{found.doi}", *found.identifiers] if found.doi else found.identifiers
    body = [
        wrap("datacite:titles", titles),
        _people("creator", found.creators, found.orcids),
        _people("contributor", found.contributors, found.orcids, ' contributorType="Other"'),
        wrap("oaire:fundingReferences", "".join(map(_grant, found.grants))),
        _identifiers("alternateIdentifier", own),
        # OpenAIRE demands a kind and has no word for "somehow related". Any other would claim too much.
        _identifiers("relatedIdentifier", list(found.relation_kinds), found.relation_kinds),
        wrap("datacite:dates", dates),
        elements("dc:language", found.languages),
        element("dc:publisher", found.publisher),
        _TYPES.get(found.type or "", ""),
        element("dc:description", found.abstract),
        element("datacite:identifier", found.url, ' identifierType="URL"'),
        _ACCESS.get(found.access or "", ""),
        element("dc:source", found.source),
        wrap("datacite:subjects", elements("datacite:subject", found.subjects)),
        element("oaire:licenseCondition", found.licence, licence),
        _VERSIONS.get(found.version or "", ""),
        elements("oaire:file", found.documents),
    ]
    # The schema refuses an empty resource, as of a record in a format that we cannot read, but not an empty list.
    return f"{_START}{''.join(body) or '<datacite:dates/>'}</oaire:resource>"


def _people(role: str, names: list[str], orcids: dict[str, str], attributes: str = "") -> str:
    people = [
        f"<datacite:{role}{attributes}>{element(f'datacite:{role}Name', name)}"
        f"{element('datacite:nameIdentifier', orcids.get(name), _ORCID)}</datacite:{role}>"
        for name in names
    ]
    return wrap(f"datacite:{role}s", "".join(people))


def _identifiers(name: str, identifiers: list[str], kinds: dict[str, str] | None = None) -> str:
    xml = ""
    for identifier in identifiers:
        scheme, _, value = identifier.partition(":")
        if scheme in _SCHEMES:
            text = identifier if scheme in ("urn", "ark") else value
            attributes = "" if kinds is None else _relation(kinds[identifier])
            xml += element(f"datacite:{name}", text, f' {name}Type="{_SCHEMES[scheme]}"{attributes}')
    return wrap(f"datacite:{name}s", xml)


def _relation(kind: str) -> str:
    nature = f' resourceTypeGeneral="{kind.title()}"' if kind in ("dataset", "software") else ""
    return f' relationType="{datacite_name(kind)}"{nature}'


def _grant(grant: str) -> str:
    parts = (part.replace("%2F", "/") for part in grant.split("/"))
    names = ("oaire:funderName", "oaire:fundingStream", "oaire:awardNumber")
    return wrap("oaire:fundingReference", "".join(map(element, names, parts)))
