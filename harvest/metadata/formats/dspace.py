"""DSpace's own formats, dim and xoai: the same fields, flat in one and as a tree in the other."""

import re
from collections.abc import Iterator

from harvest.metadata.elements import Element, find_all, labelled, local_name, text_of, with_orcid
from harvest.metadata.fields import Fields, add
from harvest.metadata.formats.dublin_core import TERMS
from harvest.metadata.relations import add_file, add_relations

NAMESPACES = ["http://www.dspace.org/xmlns/dspace/dim", "http://www.lyncode.com/xoai"]
PARTS = {"field"}

# Where a qualifier changes the meaning of its element. None leaves the field out.
QUALIFIED = {
    "title.alternative": "alternative",
    "contributor.author": "creator",
    "date.issued": "issued",
    "date.accessioned": None,
    "date.available": None,
    "date.updated": None,
    "description.abstract": "abstract",
    "description.version": "type",
    "identifier.citation": "source",
    "relation.ispartof": "source",
    "relation.ispartofseries": "source",
    "rights.holder": None,
}


DESCRIPTIONS = ("", "abstract", "version")
SCHEMES = ("doi", "isbn", "issn", "pmid", "arxiv")
# Local fields that say something about a person or publisher, some of it private, and are not their name.
_NOT_A_NAME = re.compile(
    r"(?:creator|contributor|publisher)\..*(?:mail|lattes|id$|cpf|identifier|affiliation|birth|country|place|city)"
)


def read(root: Element) -> Fields:
    fields: Fields = {}
    name: str | None
    is_tree = local_name(root) == "metadata"
    for schema, element, qualifier, value in _xoai(root) if is_tree else _dim(root):
        if "embargo" in element + qualifier and element != "description":
            name = "rights" if element == "rights" and not value[:1].isdigit() else "embargo"
        elif schema not in ("dc", "dcterms") or (element == "description" and qualifier not in DESCRIPTIONS):
            continue  # local fields and provenance hold notes that are not for the public
        elif _NOT_A_NAME.match(f"{element}.{qualifier}"):
            continue
        else:
            name = QUALIFIED.get(f"{element}.{qualifier}", TERMS.get(element))
        if name == "relation":
            add_relations(fields, qualifier if element == "relation" else element, value)
        elif name:
            add(fields, name, labelled(qualifier, value) if name == "identifier" and qualifier in SCHEMES else value)
    for bundle in _named(root, "bundles", "bundle"):
        if _field(bundle, "name") == "ORIGINAL":
            for file in _named(bundle, "bitstreams", "bitstream"):
                add_file(fields, _field(file, "url"), _field(file, "format"))
    for others in _named(root, "others"):
        add(fields, "identifier", labelled("hdl", _field(others, "handle")))
    return fields


def _dim(root: Element) -> Iterator[tuple[str, str, str, str]]:
    for field in find_all(root, "field"):
        value = with_orcid(text_of(field), [field.get("authority", "")])
        yield field.get("mdschema", ""), field.get("element", "").lower(), field.get("qualifier", "").lower(), value


def _xoai(root: Element) -> Iterator[tuple[str, str, str, str]]:
    """A value lies under its schema, element, qualifier if it has one, and language."""
    for schema in find_all(root, "element"):
        for element in find_all(schema, "element"):
            names = schema.get("name", ""), element.get("name", "").lower()
            for branch in find_all(element, "element"):
                for qualifier, path in (("", "field"), (branch.get("name", "").lower(), "element/field")):
                    for field in find_all(branch, path):
                        if field.get("name") == "value":
                            yield *names, qualifier, text_of(field)


def _named(element: Element, *names: str) -> list[Element]:
    found = [element]
    for name in names:
        found = [child for parent in found for child in find_all(parent, "element") if child.get("name") == name]
    return found


def _field(element: Element, name: str) -> str:
    return next((text_of(field) for field in find_all(element, "field") if field.get("name") == name), "")
