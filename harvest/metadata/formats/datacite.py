"""DataCite 2 to 4, bare or in its OAI envelope, and OpenAIRE 4, which builds on it."""

from harvest.metadata.elements import Element, find_all, first_text, labelled, text_of, texts, with_orcid
from harvest.metadata.fields import Fields, add
from harvest.metadata.relations import add_file, add_relations

NAMESPACES = [
    *(f"http://datacite.org/schema/kernel-{version}" for version in ("2.1", "2.2", "3", "4")),
    "http://schema.datacite.org/oai/oai-1.0/",
    "http://schema.datacite.org/oai/oai-1.1/",
    "http://namespace.openaire.eu/schema/oaire/",
]

PLAIN = {
    "subjects/subject": "subject",
    "publisher": "publisher",
    "language": "language",
    "description": "description",
    "source": "source",
}
# With these relations, it says more that the other work is a data set or software.
MATERIAL = ("IsSupplementedBy", "IsDerivedFrom", "IsCompiledBy", "Requires", "Documents", "Describes")


def read(root: Element) -> Fields:
    root = next(iter(find_all(root, "payload/resource")), root)
    fields: Fields = {}
    _titles(root, fields)
    for role in ("creator", "contributor"):
        add(fields, role, *(_name(person, role) for person in find_all(root, f"{role}s/{role}")))
    _citation(root, fields)
    for path, name in PLAIN.items():
        add(fields, name, *texts(root, path))
    for description in find_all(root, "descriptions/description"):
        name = "abstract" if description.get("descriptionType") == "Abstract" else "description"
        add(fields, name, "\n\n".join(map(str, description.itertext())))  # its only child element is <br/>
    for kind in find_all(root, "resourceType"):
        general = kind.get("resourceTypeGeneral")
        add(fields, "type", kind.get("uri"), *([general] if general in ("Dataset", "Software") else []), text_of(kind))
        add(fields, "type", general if general and general[0].isupper() else None)
    add(fields, "type", *(version.get("uri") for version in find_all(root, "version")))
    for rights in find_all(root, "rightsList/rights") + find_all(root, "rights") + find_all(root, "licenseCondition"):
        add(fields, "rights", rights.get("rightsURI") or rights.get("uri"), text_of(rights))
    _dates(root, fields)
    for path, attribute in [
        ("identifier", "identifierType"),
        ("alternateIdentifiers/alternateIdentifier", "alternateIdentifierType"),
    ]:
        add(fields, "identifier", *(labelled(each.get(attribute), text_of(each)) for each in find_all(root, path)))
    _relations(root, fields)
    for file in find_all(root, "file"):
        if file.get("objectType") != "other":
            add_file(fields, text_of(file), file.get("mimeType", ""), file.get("objectType", ""))
    for funding in find_all(root, "fundingReferences/fundingReference"):
        parts = [first_text(funding, name) for name in ("funderName", "fundingStream", "awardNumber")]
        add(fields, "grant", "/".join(part.replace("/", "%2F") for part in parts))
    return fields


def _titles(root: Element, fields: Fields) -> None:
    subtitles = []
    for title in find_all(root, "titles/title"):
        if title.get("titleType") == "Subtitle":
            subtitles.append(text_of(title))
        else:
            add(fields, "alternative" if title.get("titleType") else "title", text_of(title))
    if "title" in fields and subtitles and subtitles[0]:
        fields["title"][0] += f": {subtitles.pop(0)}"
    add(fields, "alternative", *subtitles)


def _relations(root: Element, fields: Fields) -> None:
    def relate(how: Element, nature: str | None, identifier: str) -> None:
        name = how.get("relationType")
        is_material = nature in ("Dataset", "Software") and name in MATERIAL
        add_relations(fields, nature if is_material else name, identifier)

    for each in find_all(root, "relatedIdentifiers/relatedIdentifier"):
        relate(each, each.get("resourceTypeGeneral"), labelled(each.get("relatedIdentifierType"), text_of(each)))
    for item in find_all(root, "relatedItems/relatedItem"):
        for each in find_all(item, "relatedItemIdentifier"):
            relate(item, item.get("relatedItemType"), labelled(each.get("relatedItemIdentifierType"), text_of(each)))


def _name(person: Element, role: str) -> str:
    name = first_text(person, f"{role}Name") or ", ".join(texts(person, "familyName") + texts(person, "givenName"))
    identifiers = find_all(person, "nameIdentifier")
    return with_orcid(name, [labelled(each.get("nameIdentifierScheme"), text_of(each)) for each in identifiers])


def _citation(root: Element, fields: Fields) -> None:
    if title := first_text(root, "citationTitle"):
        issue = first_text(root, "citationIssue")
        volume = first_text(root, "citationVolume") + (f"({issue})" if issue else "")
        pages = "-".join(texts(root, "citationStartPage") + texts(root, "citationEndPage"))
        add(fields, "source", ", ".join(filter(None, [title, volume, pages])))


def _dates(root: Element, fields: Fields) -> None:
    by_type: Fields = {}
    for date in find_all(root, "dates/date"):
        add(by_type, date.get("dateType", ""), text_of(date))
    year = first_text(root, "publicationYear")
    add(fields, "issued", *(by_type.get("Issued") or [year]))
    add(fields, "date", year, *by_type.get("Created", []))
    # Under an embargo, Accepted is its start and Available its end.
    if any("embargo" in value.lower() or "c_f1cf" in value for value in fields.get("rights", [])):
        add(fields, "embargo", *by_type.get("Available", []))
    else:
        add(fields, "date", *by_type.get("Accepted", []), *by_type.get("Available", []))
