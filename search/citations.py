"""Records as BibTeX, RIS, CSL-JSON and CSV, and as the tags that reference managers read from a page."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from harvest.export import record_json
from harvest.metadata.coar import TYPES
from harvest.metadata.description import Description
from harvest.metadata.languages import language_tag
from harvest.models import Record
from harvest.tables import csv_lines
from search.text import words


class Genre(NamedTuple):
    bibtex: str
    ris: str
    csl: str
    # What BibTeX and Highwire's tags call the containing work, and the publisher.
    container: str = "howpublished"
    container_tag: str = ""
    publisher: str = "publisher"
    publisher_tag: str = "publisher"


_THESIS = Genre("phdthesis", "THES", "thesis", publisher="school", publisher_tag="dissertation_institution")
_OTHER = Genre("misc", "GEN", "document")
# By COAR label. A type that is not here is cited as the next broader one.
GENRES = {
    "contribution to journal": Genre("article", "JOUR", "article-journal", "journal", "journal_title"),
    "conference object": Genre("inproceedings", "CPAPER", "paper-conference", "booktitle", "conference_title"),
    "conference proceedings": Genre("proceedings", "CONF", "book", "series"),
    "book": Genre("book", "BOOK", "book", "series"),
    "book part": Genre("incollection", "CHAP", "chapter", "booktitle", "inbook_title"),
    "thesis": _THESIS,
    "master thesis": _THESIS._replace(bibtex="mastersthesis"),
    "bachelor thesis": _THESIS._replace(bibtex="mastersthesis"),
    "report": Genre("techreport", "RPRT", "report", "note", "", "institution", "technical_report_institution"),
    "working paper": Genre("techreport", "RPRT", "report", "note", "", "institution", "technical_report_institution"),
    "preprint": Genre("misc", "UNPB", "article"),
    "dataset": Genre("misc", "DATA", "dataset"),
    "software": Genre("misc", "COMP", "software"),
    "patent": Genre("misc", "PAT", "patent"),
}
_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_"}
    # BibTeX counts escaped braces too, so a lone one would swallow the entries after it.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)
_VERBATIM = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})
_NO_PERSON = re.compile(r"(?i)\band\b|,$")
CSV_COLUMNS = (
    *("id", "title", "creators", "date", "type", "languages", "access", "source", "publisher", "subjects"),
    *("doi", "url", "repository", "oai_identifier", "abstract"),
)


def genre_of(about: Description) -> Genre:
    label = about.type
    while label in TYPES and label not in GENRES:
        label = TYPES[label].broader
    return GENRES.get(label or "", _OTHER)


def bibtex(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        about = record.description
        genre = genre_of(about)
        texts = {
            "title": about.title,
            genre.container: about.source,
            genre.publisher: about.publisher,
            "type": about.type if genre.csl == "thesis" and about.type != "doctoral thesis" else None,
            "year": about.year,
            "isbn": _identifier(about, "isbn"),
            "issn": _identifier(about, "issn"),
            "keywords": ", ".join(about.subjects),
            "abstract": about.abstract,
        }
        fields = {"author": " and ".join(map(_bibtex_name, about.creators))}
        fields |= {name: _line(value).translate(_LATEX) for name, value in texts.items() if value}
        if about.title:
            fields["title"] = f"{{{fields['title']}}}"  # keeps its capitals
        fields |= {"doi": (about.doi or "").translate(_VERBATIM), "url": (about.url or "").translate(_VERBATIM)}
        family = re.sub("[^a-z]", "", "".join(words(about.creators[0].partition(",")[0]))) if about.creators else ""
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        yield f"@{genre.bibtex}{{{family[:20] or 'record'}{about.year or ''}-{record.public_id[-8:]},\n{lines}}}\n\n"


def _bibtex_name(name: str) -> str:
    text = _line(name).translate(_LATEX)
    is_personal = name.count(",") == 1 or ("," not in name and name.count(" ") < 3)
    return text if is_personal and not _NO_PERSON.search(text) else f"{{{text}}}"


def _csl_name(name: str) -> dict[str, str]:
    family, _, given = name.partition(", ")
    return {"family": family, "given": given} if given and not _NO_PERSON.search(name) else {"literal": name}


def ris(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        about = record.description
        tags: list[tuple[str, object]] = [
            ("TY", genre_of(about).ris),
            ("TI", about.title),
            *(("AU", name) for name in about.creators),
            ("PY", about.year),
            ("DA", len(about.date or "") > 4 and "/".join([*_date_parts(about), "", "", ""][:4])),
            ("T2", about.source),
            ("PB", about.publisher),
            ("SN", _identifier(about, "isbn") or _identifier(about, "issn")),
            ("LA", about.languages and language_tag(about.languages[0])),
            *(("KW", subject) for subject in about.subjects),
            ("AB", about.abstract),
            ("DO", about.doi),
            ("UR", about.url),
            *(("L1", link) for link in about.documents),
            ("DB", record.repository.name),
        ]
        yield "".join(f"{tag}  - {_line(value)}\r\n" for tag, value in tags if value) + "ER  - \r\n\r\n"


def csl_json(records: Iterable[Record]) -> Iterator[str]:
    yield json.dumps([_csl_item(record) for record in records], ensure_ascii=False, indent=1)


def _csl_item(record: Record) -> dict[str, Any]:
    about = record.description
    item = {
        "id": record.public_id,
        "type": genre_of(about).csl,
        "title": about.title,
        "author": [_csl_name(name) for name in about.creators],
        "issued": about.year and {"date-parts": [[int(part) for part in _date_parts(about)]]},
        "collection-title" if genre_of(about).container == "series" else "container-title": about.source,
        "publisher": about.publisher,
        "language": about.languages and language_tag(about.languages[0]),
        "keyword": ", ".join(about.subjects),
        "abstract": about.abstract,
        "ISBN": _identifier(about, "isbn"),
        "ISSN": _identifier(about, "issn"),
        "DOI": about.doi,
        "URL": about.url,
    }
    return {name: value for name, value in item.items() if value}


def csv(records: Iterable[Record]) -> Iterator[str]:
    yield "\ufeff"  # or Excel reads UTF-8 as the system's code page
    rows = ([fields[name] for name in CSV_COLUMNS] for fields in map(record_json, records))
    yield from csv_lines(CSV_COLUMNS, (("; ".join(c) if isinstance(c, list) else c for c in row) for row in rows))


def meta_tags(about: Description) -> list[tuple[str, object]]:
    """Highwire Press tags, which Zotero and Google Scholar read."""
    genre = genre_of(about)
    tags: list[tuple[str, object]] = [
        ("title", about.title),
        *(("author", name) for name in about.creators),
        ("publication_date", "/".join(_date_parts(about))),
        (genre.container_tag, about.source),
        (genre.publisher_tag, about.publisher),
        ("doi", about.doi),
        ("isbn", _identifier(about, "isbn")),
        ("issn", _identifier(about, "issn")),
        ("language", about.languages and language_tag(about.languages[0])),
        ("keywords", "; ".join(about.subjects)),
        ("abstract", about.abstract),
        ("pdf_url", next((link for link in about.documents if link.lower().endswith(".pdf")), None)),
    ]
    return [(f"citation_{name}", value) for name, value in tags if name and value]


def coins(about: Description) -> str:
    """An OpenURL ContextObject, from which Zotero offers each result of a list."""
    pairs = [
        ("ctx_ver", "Z39.88-2004"),
        ("rft_val_fmt", "info:ofi/fmt:kev:mtx:dc"),
        ("rft_id", about.doi and f"info:doi/{about.doi}"),
        ("rft.title", about.title),
        *(("rft.creator", name) for name in about.creators[:20]),
        ("rft.date", about.date),
        ("rft.identifier", about.url),
    ]
    return urlencode([pair for pair in pairs if pair[1]])


def _line(value: object) -> str:
    return " ".join(str(value).split())


def _date_parts(about: Description) -> list[str]:
    return re.findall("[0-9]+", (about.date or str(about.year or ""))[:10])


def _identifier(about: Description, scheme: str) -> str | None:
    return next((name.partition(":")[2] for name in about.identifiers if name.startswith(f"{scheme}:")), None)


class Format(NamedTuple):
    label: str
    media_type: str
    write: Callable[[Iterable[Record]], Iterator[str]]


# By file extension.
FORMATS = {
    "bib": Format("BibTeX", "application/x-bibtex", bibtex),
    "ris": Format("RIS", "application/x-research-info-systems", ris),
    "json": Format("CSL-JSON", "application/vnd.citationstyles.csl+json", csl_json),
    "csv": Format("CSV", "text/csv", csv),
}
