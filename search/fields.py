"""The field table. It drives the index's schema, the query language, the parameters and the sidebar."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class TextField:
    name: str
    label: StrOrPromise
    weight: float
    is_stemmed: bool = True
    aliases: tuple[str, ...] = ()
    is_optional: bool = False  # most portals have none of it, and then no query asks for it


@dataclass(frozen=True)
class Facet:
    name: str
    label: StrOrPromise
    field: str
    size: int  # how many values a search reports


TEXT_FIELDS = {
    field.name: field
    for field in (
        TextField("title", _("Title"), 1.0),
        TextField("creator", _("Creator"), 1.0, is_stemmed=False, aliases=("author",)),
        TextField("subject", _("Subject"), 0.8, aliases=("keyword",)),
        TextField("abstract", _("Abstract"), 1.0, aliases=("description",)),
        TextField("source", _("Journal or publisher"), 0.4, aliases=("publisher", "journal")),
        TextField("fulltext", _("Full text"), 0.15, is_optional=True),
    )
}

FACETS = {
    facet.name: facet
    for facet in (
        Facet("access", _("Access"), "access", 10),
        Facet("year", _("Year"), "year", 3000),
        Facet("type", _("Type"), "type", 200),
        Facet("language", _("Language"), "language", 200),
        Facet("repository", _("Repository"), "repository", 1000),
        Facet("subject", _("Subject"), "subject_heading", 10),
        Facet("creator", _("Creator"), "creator_name", 10),
    )
}
# Subjects and creators have millions of values, so they are counted only for those who ask.
BASIC_FACETS = ("repository", "language", "type", "year", "access")

# Whole values that can be asked for, counted and sorted by; and those that can only be asked for.
KEYWORD_FIELDS = (*(facet.field for facet in FACETS.values() if facet.name != "year"), "title_key")
LOOKUP_FIELDS = ("has", "copy")
KEY_FIELDS = ("identifier", "link", "title_hash")  # of `text.identifier_key`
NUMBER_FIELDS = ("id", "year", "date")


@dataclass(frozen=True)
class Sort:
    label: StrOrPromise
    field: str | None = None
    descending: bool = True


SORTS = {
    "relevance": Sort(_("Relevance")),
    "newest": Sort(_("Newest first"), "date"),
    "oldest": Sort(_("Oldest first"), "date", descending=False),
    "title": Sort(_("Title, A to Z"), "title_key", descending=False),
    "added": Sort(_("Recently added"), "id"),
    "id": Sort(_("Order of arrival"), "id", descending=False),
}
