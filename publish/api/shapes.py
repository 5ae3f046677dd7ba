"""The bodies of the API's replies, from which its OpenAPI document is made."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct, defstruct

from publish.fields import PUBLIC_FIELDS


class Provenance(Struct):
    """Where and when a record was collected."""

    base_url: str
    source_datestamp: str | None
    collected_at: str
    altered: bool


class Link(Struct):
    """The id and the title are null for what the portal does not hold."""

    id: str | None
    title: str | None
    identifier: str | None
    url: str | None


class Links(Struct):
    """The links of one kind. There may be more than are listed."""

    total: int
    items: list[Link]


if TYPE_CHECKING:
    Record = dict[str, Any]
    Hit = Record
    LinkedRecord = Record
else:
    Record = defstruct(
        "Record",
        [
            *((name, str) for name in ("id", "work", "repository", "oai_identifier")),
            *((field.name, field.type) for field in PUBLIC_FIELDS),
            ("provenance", Provenance),
        ],
        namespace={"__doc__": "A cleaned record. An unknown value is null or an empty list."},
    )
    LinkedRecord = defstruct(
        "LinkedRecord",
        [("links", dict[str, Links])],
        bases=(Record,),
        namespace={"__doc__": "A record with the links of its work, by kind."},
    )
    Hit = defstruct(
        "Hit",
        [("partial", bool)],
        bases=(Record,),
        namespace={"__doc__": "A record that was found. It is partial if it has only some of the query's words."},
    )


class Page(Struct):
    next: str | None
    next_cursor: int | None


class Count(Struct):
    """How many results have one value of a facet."""

    value: str | int
    count: int


class SearchPage(Page):
    """The total and the facets count the results that are not partial."""

    total: int
    results: list[Hit]
    facets: dict[str, list[Count]]


class RecordPage(Page):
    """Records in the order of their arrival."""

    results: list[Record]


class Repository(Struct):
    """A data provider that the portal harvests."""

    slug: str
    name: str
    base_url: str
    status: str
    is_sample: bool
    records: int
    harvested_at: str | None
    oai_set: str


class RepositoryPage(Page):
    """Repositories in the order of their registration."""

    results: list[Repository]


class Collection(Struct):
    """A saved query that acts as a part of the portal."""

    slug: str
    name: str
    description: str
    query: str
    oai_set: str


class CollectionPage(Page):
    """Collections in the order of their creation."""

    results: list[Collection]


class Change(Struct):
    """The latest change of one record. A deleted one has no record."""

    id: str
    changed_at: str
    deleted: bool
    record: Record | None


class ChangePage(Struct):
    """The feed has no end: when has_more is false, keep next_cursor and ask again later."""

    next: str
    next_cursor: int
    has_more: bool
    results: list[Change]


class Problem(Struct):
    """What went wrong. The messages about single parameters are also given by name."""

    status: int
    code: str
    message: str
    parameters: dict[str, list[str]]


class Error(Struct):
    """The body of every reply with a status of 400 or more."""

    error: Problem
