"""Makes a description of raw fields. What is doubtful stays unknown."""

import re
from collections.abc import Mapping, Sequence

from harvest.metadata import dates
from harvest.metadata.description import Description
from harvest.metadata.fields import Fields
from harvest.metadata.identifiers import split_orcid
from harvest.metadata.languages import detect_language, languages_in
from harvest.metadata.memo import Memo
from harvest.metadata.references import describe_links
from harvest.metadata.resource_types import VAGUE, most_specific, type_in, version_in
from harvest.metadata.rights import rights_in
from harvest.metadata.text import clean_lines, clean_paragraphs, distinct, needs_repair
from harvest.metadata.vocabulary import LONGEST_TERM

# Staff's own meanings for raw values, by field and then `mapping_key`. An empty meaning is "ignore it".
Mappings = Mapping[str, Mapping[str, str]]

# A description shorter than this is more often a note than an abstract.
NOTE_LENGTH = 100
# DSpace's log of a deposit, which names people and their addresses.
_DEPOSIT_LOG = re.compile(
    r"Made available in DSpace on |(?:Submitted|Approved for entry into archive|Rejected) by .{1,200}@"
)
_DEWEY_LABEL = re.compile(r"^(?:info:eu-repo/classification/ddc/|ddc[: ]+|\((?:\w+=)?ddc[\w-]*\) ?)(?=\w)")
# Catalogues end a heading with one, which would make "Business." a second subject. Abbreviations keep theirs.
_FULL_STOP = re.compile(r"\.(?<=[a-z]{5}\.)$| \.$")
_dewey = Memo(lambda subject: _DEWEY_LABEL.sub("DDC ", subject))


def mapping_key(value: str) -> str:
    return " ".join(value.split()).lower()


def clean(fields: Fields, mappings: Mappings | None = None) -> Description:
    return clean_all([fields], mappings or {})[0]


def clean_all(records: Sequence[Fields], mappings: Mappings) -> list[Description]:
    """Each step for all records in turn. Its code then stays in the processor's cache, which saves a quarter."""
    pairs = [(fields, Description()) for fields in records]
    for step in (_text, _abstract, _dates, describe_links):
        for fields, description in pairs:
            step(fields, description)
    for name, coded in (("type", _type), ("rights", _rights), ("language", _languages)):
        mapped = mappings.get(name)
        for fields, description in pairs:
            if name in fields:
                coded(fields[name], mapped, description)
    for fields, description in pairs:
        if not description.languages and (code := detect_language(description.title, description.abstract)):
            description.languages = [code]
            description.is_language_detected = True
        if description.year and description.year < dates.LEAST_GREGORIAN:
            _doubt_calendar(fields, description)
    return [description for _, description in pairs]


def _text(fields: Fields, description: Description) -> None:
    get = fields.get
    titles = get("title", []) + fields["alternative"] if "alternative" in fields else get("title", [])
    groups = titles, get("creator", []), get("contributor", []), get("subject", []), get("publisher", [])
    titles, creators, contributors, subjects, publishers = groups
    # One test of all the short fields together lets most records by.
    everything = "|".join([*titles, *creators, *contributors, *subjects, *publishers])
    if "  " in everything or needs_repair(everything):
        titles, creators, contributors, subjects, publishers = map(clean_lines, groups)
    if "-" in everything and "000" in everything:  # every ORCID iD starts so
        creators, contributors = _without_orcids(creators, description), _without_orcids(contributors, description)
    if titles:
        description.title = titles[0]
        if len(titles) > 1:
            description.other_titles = distinct(titles)[1:]
    description.creators = creators  # not made distinct: two authors may well be "Wang, Y."
    if contributors:
        description.contributors = distinct(contributors)
    if subjects:
        description.subjects = _subjects(subjects)
    if publishers:
        description.publisher = publishers[0]


def _abstract(fields: Fields, description: Description) -> None:
    texts = fields.get("abstract") or fields.get("description", [])
    kept = [cleaned for text in texts if not _DEPOSIT_LOG.match(text) and (cleaned := clean_paragraphs(text))]
    if len(kept) > 1:
        kept = sorted(distinct(kept), key=lambda text: len(text) < NOTE_LENGTH)
    description.abstract = "\n\n".join(kept) or None


def _without_orcids(names: list[str], description: Description) -> list[str]:
    pairs = [split_orcid(name) for name in names]
    description.orcids.update({name: orcid for name, orcid in pairs if name and orcid})
    return [name for name, _ in pairs if name]


def _subjects(subjects: list[str]) -> list[str]:
    joined = "|".join(subjects)
    if ";" in joined or "；" in joined:
        parts = ";".join(subjects).replace("；", ";").split(";")
        subjects = [subject for part in parts if (subject := part.strip())]
    if ".|" in joined or joined.endswith("."):
        subjects = [_FULL_STOP.sub("", subject) if subject[-1] == "." else subject for subject in subjects]
    if "ddc" in joined:
        subjects = [_dewey[subject] if "ddc" in subject else subject for subject in subjects]
    return distinct(subjects)


def _dates(fields: Fields, description: Description) -> None:
    undefined = fields.get("date", [])
    date = dates.publication_date(fields["issued"]) if "issued" in fields else None
    if len(undefined) > 1 or "embargo" in fields or (undefined and len(undefined[0]) > 24):
        description.embargo_end = end = dates.embargo_end(undefined, fields.get("embargo", []))
        undefined = [value for value in undefined if value != end] or undefined
    if date := date or dates.publication_date(undefined):
        description.date, description.year = date, int(date[:4])


def _doubt_calendar(fields: Fields, description: Description) -> None:
    # Catalogues in MARC and MODS convert the dates of manuscripts, and give them no finer type than this.
    is_catalogued = description.type == "text" and "issued" in fields
    is_manuscript = is_catalogued or "manuscript" in map(mapping_key, fields.get("type", []))
    if not is_manuscript and dates.HIJRI_LANGUAGES.intersection(description.languages):
        description.date = description.year = None
        gregorian = {name: dates.without_hijri(fields[name]) for name in ("issued", "date") if name in fields}
        _dates(fields | gregorian, description)


def _note_unmapped(field: str, values: list[str], description: Description) -> None:
    description.unmapped += distinct(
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
    description.languages = distinct(codes)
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
    chosen: set[str] = set()
    termed: set[str] = set()
    stated: set[str] = set()
    statements, unknown = [], []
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
        description.rights = distinct(clean_lines(statements))
