"""MODS 3."""

from harvest.metadata.elements import (
    XLINK_HREF,
    Element,
    find_all,
    first_text,
    labelled,
    local_name,
    text_of,
    texts,
    with_orcid,
)
from harvest.metadata.fields import Fields, add
from harvest.metadata.names import add_names
from harvest.metadata.relations import add_relations

NAMESPACES = ["http://www.loc.gov/mods/v3"]
PARTS = {
    "name",
    "titleInfo",
    "originInfo",
    "extension",
    "identifier",
    "abstract",
    "genre",
    "typeOfResource",
    "language",
}


# An article such as "L'" takes no space after it.
JOINERS = ("'", "’", "-")


def read(root: Element) -> Fields:
    if local_name(root) == "modsCollection":
        root = next(iter(find_all(root, "mods")), root)
    fields: Fields = {}
    for title in find_all(root, "titleInfo"):
        add(fields, "alternative" if title.get("type") else "title", _title(title))
    add_names(fields, [(_name(name), texts(name, "role/roleTerm")) for name in find_all(root, "name")])
    add(fields, "abstract", *texts(root, "abstract"))
    for subject in find_all(root, "subject"):
        add(fields, "subject", *texts(subject, "topic"), *texts(subject, "geographic"), *texts(subject, "temporal"))
        add(fields, "subject", *map(_name, find_all(subject, "name")))
    for origin in find_all(root, "originInfo"):
        if origin.get("eventType") != "digitization":
            _origin(origin, fields)
    for language in find_all(root, "language"):
        terms = sorted(find_all(language, "languageTerm"), key=lambda term: term.get("type") != "code")
        add(fields, "language", text_of(terms[0] if terms else language))
    for genre in find_all(root, "genre"):
        add(fields, "type", genre.get("valueURI") if "coar" in genre.get("valueURI", "") else text_of(genre))
    add(fields, "type", *texts(root, "typeOfResource"))
    for condition in find_all(root, "accessCondition"):
        add(fields, "rights", condition.get(XLINK_HREF), text_of(condition))
    add(fields, "identifier", *_identifiers(root))
    for url in find_all(root, "location/url"):
        if url.get("access") == "raw object":
            add(fields, "document", text_of(url))
        elif url.get("access") != "preview":
            is_page = url.get("access") == "object in context" or url.get("usage", "").startswith("primary")
            add(fields, "landing" if is_page else "identifier", text_of(url))
    for item in find_all(root, "relatedItem"):
        add_relations(fields, item.get("type"), item.get(XLINK_HREF), *_identifiers(item), *texts(item, "location/url"))
        if item.get("type") == "host":
            add(fields, "source", *map(_title, find_all(item, "titleInfo")), *_identifiers(item, only="issn"))
            # An article is often dated only in its journal's part.
            add(fields, "date", *texts(item, "part/date"), *texts(item, "originInfo/dateIssued"))
    return fields


def _title(info: Element) -> str:
    lead = first_text(info, "nonSort")
    title = f"{lead}{'' if lead.endswith(JOINERS) else ' '}{first_text(info, 'title')}".strip()
    title = ": ".join(filter(None, [title, *texts(info, "subTitle")]))
    return ". ".join([title, *texts(info, "partNumber"), *texts(info, "partName")]) if title else text_of(info)


def _name(name: Element) -> str:
    parts: dict[str | None, list[str]] = {}
    for part in find_all(name, "namePart"):
        parts.setdefault(part.get("type"), []).append(text_of(part))
    inverted = ", ".join(filter(None, [" ".join(parts.get("family", [])), " ".join(parts.get("given", []))]))
    whole = ". ".join(filter(None, parts.get(None, [])))
    written = inverted if "family" in parts else whole or inverted or first_text(name, "displayForm")
    identifiers = [labelled(each.get("type"), text_of(each)) for each in find_all(name, "nameIdentifier")]
    return with_orcid(written, [name.get("valueURI", ""), *identifiers])


def _origin(origin: Element, fields: Fields) -> None:
    add(fields, "publisher", *texts(origin, "publisher"), *texts(origin, "agent/namePart"))
    add(fields, "issued", *texts(origin, "dateIssued"))
    add(fields, "date", *texts(origin, "dateCreated"), *texts(origin, "copyrightDate"))
    for date in find_all(origin, "dateOther"):
        add(fields, "embargo" if "embargo" in date.get("type", "").lower() else "date", text_of(date))


def _identifiers(item: Element, only: str | None = None) -> list[str]:
    return [
        labelled(each.get("type"), text_of(each))
        for each in find_all(item, "identifier")
        if each.get("invalid") != "yes" and only in (None, each.get("type"))
    ]
