"""`oai_dc`, worded as OpenAIRE 3 and DRIVER ask, and so that our own cleaning reads the same description back."""

from harvest.metadata.coar import ACCESS, EU_REPO, TYPES
from harvest.metadata.description import Description
from harvest.metadata.identifiers import GRANT
from harvest.metadata.links import is_document, link_to
from publish.oai.text import XSI, element, elements

NAMESPACE = "http://www.openarchives.org/OAI/2.0/oai_dc/"
SCHEMA = "http://www.openarchives.org/OAI/2.0/oai_dc.xsd"
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'

_START = f'<oai_dc:dc xmlns:oai_dc="{NAMESPACE}" {DC} {XSI} xsi:schemaLocation="{NAMESPACE} {SCHEMA}">'
# The eu-repo term must come first; COAR's is finer.
_TYPES = {label: elements("dc:type", [kind.eu_repo, kind.uri]) for label, kind in TYPES.items()}
_ACCESS = {level: elements("dc:rights", [right.eu_repo]) for level, right in ACCESS.items()}


def write(found: Description) -> str:
    identifiers, relations = _links(found)
    return "".join(
        [
            _START,
            element("dc:title", found.title),
            elements("dc:title", found.other_titles),
            elements("dc:creator", _names(found.creators, found.orcids)),
            elements("dc:contributor", _names(found.contributors, found.orcids)),
            elements("dc:subject", found.subjects),
            element("dc:description", found.abstract),
            element("dc:publisher", found.publisher),
            element("dc:date", found.date),
            element("dc:date", found.embargo_end and f"info:eu-repo/date/embargoEnd/{found.embargo_end}"),
            _TYPES.get(found.type or "", ""),
            element("dc:type", found.version and EU_REPO + found.version),
            elements("dc:identifier", identifiers),
            element("dc:source", found.source),
            elements("dc:language", found.languages),
            elements("dc:relation", relations),
            _ACCESS.get(found.access or "", ""),
            # Hyphenated, a licence's name is a term and not one more statement.
            element("dc:rights", found.licence and found.licence.replace(" ", "-")),
            elements("dc:rights", found.rights),
            "</oai_dc:dc>",
        ]
    )


def _names(names: list[str], orcids: dict[str, str]) -> list[str]:
    return [f"{name} (ORCID: {orcids[name]})" if name in orcids else name for name in names] if orcids else names


def _links(found: Description) -> tuple[list[str], list[str]]:
    identifiers = [found.url] if found.url else []
    relations = [GRANT + grant for grant in found.grants]
    for document in found.documents:
        if document != found.url:
            # As an identifier, a link that does not look like a file could be taken for the landing page.
            (identifiers if is_document(document) else relations).append(document)
    if found.doi and (doi := link_to(f"doi:{found.doi}")) and doi != found.url:
        identifiers.append(doi)
    identifiers += map(_as_uri, found.identifiers)
    relations += [link_to(relation) or _as_uri(relation) for relation in found.relations]
    return identifiers, relations


def _as_uri(identifier: str) -> str:
    return f"urn:{identifier}" if identifier.startswith(("isbn:", "issn:")) else identifier
