"""Dublin Core, simple (oai_dc) and qualified. Elements are known by their local names."""

from lxml import etree

from harvest.metadata.elements import local_name, text_of
from harvest.metadata.fields import Fields
from harvest.metadata.relations import add_relations

NAMESPACES = [
    "http://www.openarchives.org/OAI/2.0/oai_dc/",
    "http://purl.org/dc/elements/1.1/",
    "http://purl.org/dc/terms/",
    "http://dspace.org/qualifieddc/",
    "http://worldcat.org/xmlschemas/qdc-1.0/",
    "http://epubs.cclrc.ac.uk/xmlns/qdc/",
    "http://www.bepress.com/OAI/2.0/qualified-dublin-core/",
    "http://www.bl.uk/namespaces/oai_dcq/",
    "http://oai.base-search.net/base_dc/",
]

SAME_NAME = "title alternative creator contributor abstract description subject publisher source issued date language"
TERMS = {name: name for name in f"{SAME_NAME} type rights identifier relation".split()} | {
    "created": "date",
    # bepress names its elements as DSpace does its fields.
    "date.created": "date",
    "description.abstract": "abstract",
    "rights.license": "rights",
    "datecopyrighted": "date",
    "accessrights": "rights",
    "license": "rights",
    "bibliographiccitation": "source",
    **dict.fromkeys(["ispartof", "haspart", "isversionof", "hasversion", "isformatof", "hasformat"], "relation"),
    **dict.fromkeys(["references", "isreferencedby", "replaces", "isreplacedby", "requires"], "relation"),
}

RDF_RESOURCE = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}resource"

PARTS = {*TERMS, "accessRights", "available", "dateAccepted", "modified", "format", "coverage"}

# The usual tags are looked up whole, which is quicker than taking them apart.
_FIELD_BY_TAG = {f"{{http://purl.org/dc/elements/1.1/}}{term}": name for term, name in TERMS.items()}


def read(root: etree._Element) -> Fields:
    # Most records of most harvests pass through this loop, so it seldom calls a helper.
    fields: Fields = {}
    for element in root:
        if not (name := _FIELD_BY_TAG.get(element.tag)):
            if not (name := _field_of(element)):
                continue
            if name == "relation":
                add_relations(fields, local_name(element), text_of(element) or element.get(RDF_RESOURCE))
                continue
        value = text_of(element) if len(element) else element.text
        if value and (value := value.strip()):
            if name in fields:
                fields[name].append(value)
            else:
                fields[name] = [value]
    return fields


def _field_of(element: etree._Element) -> str | None:
    return TERMS.get(local_name(element).lower()) if isinstance(element.tag, str) else None
