from typing import NamedTuple

import msgspec


class Description(msgspec.Struct, omit_defaults=True, gc=False):
    """A record's descriptive part: the cleaned fields, whatever format they came in."""

    title: str | None = None
    other_titles: list[str] = []
    creators: list[str] = []
    contributors: list[str] = []
    orcids: dict[str, str] = {}  # by name, as 0000-0002-1825-0097
    abstract: str | None = None  # paragraphs are parted by an empty line
    subjects: list[str] = []
    publisher: str | None = None
    source: str | None = None  # the journal, book or proceedings, as a citation
    date: str | None = None  # ISO 8601, as precise as known
    year: int | None = None
    languages: list[str] = []  # ISO 639-3
    is_language_detected: bool = False  # from the text, because the repository states none
    type: str | None = None  # COAR's English label
    version: str | None = None  # an eu-repo term, such as acceptedVersion
    access: str | None = None  # open, embargoed, restricted or closed
    embargo_end: str | None = None  # ISO 8601
    licence: str | None = None  # its URL, or a name such as "CC BY" if the version is not stated
    rights: list[str] = []  # other statements of rights, as text
    url: str | None = None  # the landing page, or failing that a document
    documents: list[str] = []  # links to the text itself
    doi: str | None = None  # bare, lower case
    identifiers: list[str] = []  # other identifiers, as "scheme:value": hdl, isbn, issn, arxiv, pmid, pmc, urn, ark
    relations: list[str] = []  # other works, as "scheme:value" with those schemes, doi or url
    relation_kinds: dict[str, str] = {}  # by relation, where it is stated: one of `relations.KINDS`
    grants: list[str] = []  # as "funder/programme/number"; the programme may be empty
    unmapped: list[str] = []  # for staff only: values that cleaning did not understand, as "field:value"

    def encode(self) -> bytes:
        return _encoder.encode(self)

    @staticmethod
    def decode(encoded: bytes | memoryview) -> "Description":
        return _decoder.decode(encoded)


class Dropped(NamedTuple):
    """In place of a description: a rule keeps the record out."""

    reason: str


_encoder = msgspec.json.Encoder()
_decoder = msgspec.json.Decoder(Description)
