"""Sorts a record's identifiers, links and relations into its own and those of other works."""

from harvest.metadata.description import Description
from harvest.metadata.fields import Fields
from harvest.metadata.identifiers import GRANT, grant_in, identifier_in
from harvest.metadata.links import link_to, sort_links, web_address
from harvest.metadata.memo import Memo
from harvest.metadata.relations import split_kind
from harvest.metadata.text import clean_lines, distinct

ALTERNATIVE = "info:eu-repo/semantics/altIdentifier/"

# A link of these kinds is never the record's own page or text, wherever it leads.
ELSEWHERE = ("cites", "cited-by", "dataset", "software", "supplement-to")


def _read_relation(value: str) -> tuple[str | None, str | None, str | None]:
    """The other work as "scheme:value", its URL if it is given as one, and the kind of relation."""
    kind, value = split_kind(value)
    url = web_address(value.removeprefix("url:")) if "://" in value else None
    return identifier_in(value) or (url and f"url:{url}"), None if kind in ELSEWHERE else url, kind


# Many records name the same journal or proceedings.
_shared_identifier = Memo(identifier_in)
_shared_relation = Memo(_read_relation)


def describe_links(fields: Fields, description: Description) -> None:
    own, grants = fields.get("identifier", []), fields.get("grant", [])
    related: list[str] = []
    related_urls: list[str] = []
    kinds: dict[str, str] = {}
    if "relation" in fields:
        values = fields["relation"]
        if "info:eu-repo/" in "".join(values):
            own = own + [value for value in values if value.startswith(ALTERNATIVE)]
            grants = grants + [value for value in values if value.startswith(GRANT)]
            values = [value for value in values if not value.startswith((ALTERNATIVE, GRANT))]
        for value in values:
            relation, url, kind = _shared_relation[value]
            if relation:
                related.append(relation)
                if kind:
                    kinds.setdefault(relation, kind)
            if url:
                related_urls.append(url)
    if grants:
        description.grants = distinct([grant for value in clean_lines(grants) if (grant := grant_in(value))])

    identifiers, urls = [], []
    for value in fields["landing"] + own if "landing" in fields else own:
        if identifier := identifier_in(value):
            identifiers.append(identifier)
        if "://" in value and (url := web_address(value.removeprefix("url:"))):
            urls.append(url)
    if "source" in fields:
        identifiers += _source(fields["source"], description)
    _page_and_documents(fields, urls, related_urls, identifiers, description)

    for identifier in dict.fromkeys(identifiers):
        if not identifier.startswith("doi:"):
            description.identifiers.append(identifier)
        elif description.doi:
            related.append(identifier)
        else:
            description.doi = identifier[4:]
    description.identifiers.sort()
    if related:
        own_urls = (f"url:{url}" for url in [description.url, *description.documents])
        taken = {f"doi:{description.doi}", *description.identifiers, *own_urls}
        description.relations = [relation for relation in distinct(related) if relation not in taken]
        if kinds:
            description.relation_kinds = {each: kinds[each] for each in description.relations if each in kinds}


def _source(values: list[str], description: Description) -> list[str]:
    """Takes the first citation for the source, and returns the ISSNs that journals put beside it."""
    issns = []
    for value in clean_lines(values):
        identifier = _shared_identifier[value] or ""
        if identifier.startswith("issn:"):
            issns.append(identifier)
        elif not description.source and not (identifier and " " not in value) and not value.startswith("http"):
            description.source = value
    return issns


def _page_and_documents(
    fields: Fields, urls: list[str], related_urls: list[str], identifiers: list[str], description: Description
) -> None:
    page, documents = sort_links(urls, related_urls) if urls or related_urls else (None, [])
    if "landing" in fields:
        page = next(filter(None, map(web_address, fields["landing"])), page)
    if "document" in fields:
        documents = [*filter(None, map(web_address, fields["document"])), *documents]
    if documents:
        description.documents = distinct(documents)
    description.url = page or next(filter(None, map(link_to, identifiers)), None) or next(iter(documents + urls), None)
