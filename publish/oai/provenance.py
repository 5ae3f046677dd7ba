"""The `about` part of a record: where we collected it, and where they did."""

from typing import NamedTuple

from lxml import etree

from harvest.oai.xml import parse_element
from publish.oai.text import XSI, source_stamp, uri

NAMESPACE = "http://www.openarchives.org/OAI/2.0/provenance"
_ORIGIN = f"{{{NAMESPACE}}}originDescription"
# Aggregators that harvest each other could otherwise nest until no parser takes the reply.
MAX_DEPTH = 20


class Origin(NamedTuple):
    """One step of a record's way to us. All values are XML text."""

    base_url: str
    identifier: str
    datestamp: str
    namespace: str
    harvest_date: str
    altered: bool


def about(origins: list[Origin]) -> str:
    """`origins` run from the repository that we harvested to the first source."""
    opened = "".join(
        [
            f'<originDescription harvestDate="{harvest_date}" altered="{"true" if altered else "false"}">'
            f"<baseURL>{base_url}</baseURL><identifier>{identifier}</identifier><datestamp>{datestamp}</datestamp>"
            f"<metadataNamespace>{namespace}</metadataNamespace>"
            for base_url, identifier, datestamp, namespace, harvest_date, altered in origins
        ]
    )
    return (
        f'<about><provenance xmlns="{NAMESPACE}" {XSI} xsi:schemaLocation="{NAMESPACE} {NAMESPACE}.xsd">'
        f"{opened}{'</originDescription>' * len(origins)}</provenance></about>"
    )


def upstream(stored_about: str | None) -> list[Origin]:
    """The provenance that came with an original. It is rebuilt, because a faulty copy would spoil our reply."""
    if not stored_about or NAMESPACE not in stored_about:
        return []
    try:
        found = next(parse_element(f"<all>{stored_about}</all>".encode()).iter(_ORIGIN), None)
    except etree.XMLSyntaxError:
        return []
    origins: list[Origin] = []
    while found is not None and len(origins) < MAX_DEPTH:
        base_url, identifier, datestamp, namespace = (
            (found.findtext(f"{{{NAMESPACE}}}{name}") or "").strip()
            for name in ("baseURL", "identifier", "datestamp", "metadataNamespace")
        )
        changed, harvested = source_stamp(datestamp), source_stamp(found.get("harvestDate", "").strip())
        # The schema requires both dates: one stands in for the other.
        if known := changed or harvested:
            altered = found.get("altered", "").strip().lower() not in ("false", "0")
            origins.append(Origin(uri(base_url), uri(identifier), known, uri(namespace), harvested or known, altered))
        found = found.find(_ORIGIN)
    return origins
