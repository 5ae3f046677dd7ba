"""Another SP Portal's full record. Unlike its oai_dc, it says which links are documents."""

from harvest.metadata.coar import ACCESS, EU_REPO
from harvest.metadata.elements import Element, find_all, first_text, local_name, text_of, texts
from harvest.metadata.fields import Fields, add
from harvest.metadata.relations import add_relations

NAMESPACES = ["urn:sp-portal:record:1"]

PLAIN = {name: name for name in ("title", "abstract", "publisher", "source", "type")} | {
    "other_titles": "alternative",
    "subjects": "subject",
    "date": "issued",
    "embargo_end": "embargo",
    "languages": "language",
    "url": "landing",
    "documents": "document",
    "identifiers": "identifier",
    "grants": "grant",
}


def read(root: Element) -> Fields:
    fields: Fields = {}
    for part in find_all(root, "description")[:1]:
        add(fields, "identifier", *(f"doi:{doi}" for doi in texts(part, "doi")))
        for element in find_all(part, "*"):
            if name := PLAIN.get(local_name(element)):
                add(fields, name, text_of(element))
        kinds = {each.get("of"): text_of(each) for each in find_all(part, "relation_kinds")}
        for relation in texts(part, "relations"):
            add_relations(fields, kinds.get(relation), relation)
        orcids = {each.get("of"): f" (ORCID: {text_of(each)})" for each in find_all(part, "orcids")}
        for role in ("creator", "contributor"):
            add(fields, role, *(name + orcids.get(name, "") for name in texts(part, f"{role}s")))
        add(fields, "type", *(EU_REPO + version for version in texts(part, "version")))
        access = ACCESS.get(first_text(part, "access"))
        # Hyphenated, a licence's name is a term and not one more statement.
        licence = first_text(part, "licence").replace(" ", "-")
        add(fields, "rights", access.eu_repo if access else None, licence, *texts(part, "rights"))
    return fields
