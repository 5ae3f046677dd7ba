"""Makes a description of raw fields. What is doubtful stays unknown."""

import re
from collections.abc import Mapping

from harvest.metadata import dates, links
from harvest.metadata.description import Description
from harvest.metadata.fields import Fields
from harvest.metadata.identifiers import GRANT, grant_in, identifier_in, split_orcid
from harvest.metadata.languages import detect_language, languages_in
from harvest.metadata.resource_types import VAGUE, most_specific, type_in, version_in
from harvest.metadata.rights import rights_in
from harvest.metadata.text import clean_lines, clean_paragraphs
from harvest.metadata.vocabulary import LONGEST_TERM

# Staff's own meanings for raw values, by field and then `mapping_key`. An empty meaning is "ignore it".
Mappings = Mapping[str, Mapping[str, str]]

# A description shorter than this is more often a note than an abstract.
NOTE_LENGTH = 100
# DSpace's log of a deposit, which names people and their addresses.
_DEPOSIT_LOG = re.compile(
    r"Made available in DSpace on |(?:Submitted|Approved for entry into archive|Rejected) by .{1,200}@"
)


def mapping_key(value: str) -> str:
    return " ".join(value.split()).lower()


def clean(fields: Fields, mappings: Mappings | None = None) -> Description:
    description = Description()
    mappings = mappings or {}
    _text(fields, description)
    _dates(fields, description)
    _links(fields, description)
    if "type" in fields:
        _type(fields["type"], mappings.get("type"), description)
    if "rights" in fields:
        _rights(fields["rights"], mappings.get("rights"), description)
    if "language" in fields:
        _languages(fields["language"], mappings.get("language"), description)
    if not description.languages and (code := detect_language(description.title, description.abstract)):
        description.languages = [code]
        description.is_language_detected = True
    return description


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values)) if len(values) > 1 else values


def _text(fields: Fields, description: Description) -> None:
    titles = fields.get("title", [])
    if "alternative" in fields:
        titles = titles + fields["alternative"]
    if titles := clean_lines(titles):
        description.title = titles[0]
        if len(titles) > 1:
            description.other_titles = _distinct(titles)[1:]
    if "creator" in fields:
        # Not made distinct: two authors may well be "Wang, Y."
        description.creators = _names(fields["creator"], description)
    if "contributor" in fields:
        description.contributors = _distinct(_names(fields["contributor"], description))
    if "subject" in fields:
        description.subjects = _subjects(fields["subject"])
    if "publisher" in fields and (publishers := clean_lines(fields["publisher"])):
        description.publisher = publishers[0]
    if texts := fields.get("abstract") or fields.get("description"):
        texts = [clean_paragraphs(text) for text in texts if not _DEPOSIT_LOG.match(text)]
        if len(texts) > 1:
            texts = sorted(filter(None, _distinct(texts)), key=lambda text: len(text) < NOTE_LENGTH)
        description.abstract = "\n\n".join(texts) or None


def _names(values: list[str], description: Description) -> list[str]:
    names = clean_lines(values)
    if "000" not in "".join(names):  # every ORCID iD starts so
        return names
    pairs = [split_orcid(name) for name in names]
    description.orcids.update({name: orcid for name, orcid in pairs if name and orcid})
    return [name for name, _ in pairs if name]


def _subjects(values: list[str]) -> list[str]:
    subjects = clean_lines(values)
    joined = ";".join(subjects)
    if joined.count(";") >= len(subjects) or "；" in joined:
        subjects = [subject for part in joined.replace("；", ";").split(";") if (subject := part.strip())]
    if "info:eu-repo/" in joined:
        subjects = [subject for subject in subjects if not subject.startswith("info:eu-repo/")]
    return _distinct(subjects)


def _dates(fields: Fields, description: Description) -> None:
    undefined = fields.get("date", [])
    date = dates.publication_date(fields["issued"]) if "issued" in fields else None
    if len(undefined) > 1 or "embargo" in fields or (undefined and len(undefined[0]) > 24):
        description.embargo_end = end = dates.embargo_end(undefined, fields.get("embargo", []))
        undefined = [value for value in undefined if value != end] or undefined
    if date := date or dates.publication_date(undefined):
        description.date, description.year = date, int(date[:4])


def _identify(values: list[str]) -> tuple[list[str], list[str]]:
    """The identifiers and the URLs among `values`."""
    identifiers, urls = [], []
    for value in values:
        if identifier := identifier_in(value):
            identifiers.append(identifier)
        if "://" in value and (url := links.web_address(value.removeprefix("url:"))):
            urls.append(url)
    return identifiers, urls


def _links(fields: Fields, description: Description) -> None:
    own, related, grants = fields.get("identifier", []), [], fields.get("grant", [])[:]
    if "relation" in fields:
        own = own[:]
        for value in fields["relation"]:
            if value.startswith(GRANT):
                grants.append(value)
            else:
                (own if value.startswith("info:eu-repo/semantics/altIdentifier/") else related).append(value)
    if grants:
        description.grants = _distinct([grant for value in clean_lines(grants) if (grant := grant_in(value))])
    identifiers, urls = _identify(fields["landing"] + own if "landing" in fields else own)
    related_identifiers, related_urls = _identify(related)
    for value in clean_lines(fields["source"]) if "source" in fields else ():
        identifier = identifier_in(value) or ""
        if identifier.startswith("issn:"):
            identifiers.append(identifier)
        elif not description.source and not (identifier and " " not in value) and not value.startswith("http"):
            description.source = value

    page, documents = links.sort_links(urls, related_urls) if urls or related_urls else (None, [])
    if "landing" in fields:
        page = next(filter(None, map(links.web_address, fields["landing"])), page)
    if "document" in fields:
        documents = [*filter(None, map(links.web_address, fields["document"])), *documents]
    description.documents = documents = _distinct(documents)
    description.url = (
        page or next(filter(None, map(links.link_to, identifiers)), None) or next(iter(documents + urls), None)
    )

    identifiers = _distinct(identifiers)
    for identifier in identifiers:
        if not identifier.startswith("doi:"):
            description.identifiers.append(identifier)
        elif description.doi:
            related_identifiers.append(identifier)
        else:
            description.doi = identifier[4:]
    description.identifiers.sort()
    if related_identifiers or related_urls:
        relations = related_identifiers + [f"url:{url}" for url in related_urls if not identifier_in(url)]
        taken = {f"doi:{description.doi}", *description.identifiers, *(f"url:{url}" for url in [page, *documents])}
        description.relations = [relation for relation in _distinct(relations) if relation not in taken]


def _note_unmapped(field: str, values: list[str], description: Description) -> None:
    description.unmapped += _distinct(
        [f"{field}:{mapping_key(value)}" for value in values if len(value) <= LONGEST_TERM]
    )


def _languages(values: list[str], mapped: Mapping[str, str] | None, description: Description) -> None:
    codes: list[str] = []
    unknown = []
    for value in values:
        if mapped and (meaning := mapped.get(mapping_key(value))) is not None:
            codes += meaning.split()
        elif (found := languages_in[value]) is not None:
            codes += found
        else:
            unknown.append(value)
    description.languages = _distinct(codes)
    if unknown:
        _note_unmapped("language", unknown, description)


def _type(values: list[str], mapped: Mapping[str, str] | None, description: Description) -> None:
    chosen, labels, unknown = [], [], []
    for value in values:
        if mapped and (meaning := mapped.get(mapping_key(value))) is not None:
            chosen.append(meaning)
        elif version := version_in[value]:
            description.version = description.version or version
        elif label := type_in[value]:
            labels.append(label)
        else:
            unknown.append(value)
    description.type = most_specific(filter(None, chosen)) if any(chosen) else most_specific(labels)
    if unknown and (description.type is None or description.type in VAGUE):
        _note_unmapped("type", unknown, description)


def _rights(values: list[str], mapped: Mapping[str, str] | None, description: Description) -> None:
    chosen, termed, stated, statements, unknown = set(), set(), set(), [], []
    for value in values:
        access, licence, is_term = rights_in[value]
        if mapped and (meaning := mapped.get(mapping_key(value))) is not None:
            chosen.add(meaning)
        elif access:
            (termed if is_term else stated).add(access)
        elif not licence:
            unknown.append(value)
        if licence and not (description.licence or "").startswith("http"):
            description.licence = licence
        if not is_term:
            statements.append(value)
    # Levels that contradict each other settle nothing.
    levels = chosen - {""} or termed or stated
    if len(levels) == 1:
        description.access = levels.pop()
    elif unknown:
        _note_unmapped("rights", unknown, description)
    if statements:
        description.rights = _distinct(clean_lines(statements))
