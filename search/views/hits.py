"""A record as one entry of a list."""

from collections.abc import Iterable
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from harvest.metadata.description import Description
from harvest.models import Record
from search.citations import coins
from search.fulltext.passages import passages_for
from search.highlights import Highlighter
from search.labels import LONGEST_TITLE, label, title_of
from search.query.tree import EVERYTHING
from search.ways import ways_to

NAMES = 4
VERSIONS = {
    "draft": gettext_lazy("draft"),
    "submittedVersion": gettext_lazy("submitted version"),
    "acceptedVersion": gettext_lazy("accepted version"),
    "publishedVersion": gettext_lazy("published version"),
    "updatedVersion": gettext_lazy("updated version"),
}


class Hit(NamedTuple):
    record: Record
    about: Description
    url: str
    title: str
    creators: list[str]
    more_creators: int
    facts: list[str]
    snippet: str
    passage: str
    way: str | None
    coins: str
    copies: int


def hits(records: Iterable[Record], highlighter: Highlighter | None = None) -> list[Hit]:
    highlighter = highlighter or Highlighter(EVERYTHING, None)
    works = [[record, *(each for each in getattr(record, "copies", ()) if each != record)] for record in records]
    passages = passages_for(works, highlighter)
    folder = record_folder()
    return [_hit(copies[0], folder, passage, highlighter) for copies, passage in zip(works, passages, strict=True)]


def record_folder() -> str:
    """What a public id follows in its address. Long lists cannot afford `reverse` for each."""
    return reverse("search:record", args=["-"])[:-1]


def _hit(record: Record, folder: str, passage: str, highlighter: Highlighter) -> Hit:
    about = record.description
    # A name that was searched for is shown, wherever it stands in the list.
    sought = [name for name in about.creators[NAMES:50] if highlighter.spans(name, "creator")]
    names = about.creators[:NAMES] + sought[:2]
    facts = [
        str(about.year or ""),
        about.type and label("type", about.type),
        ", ".join(label("language", code) for code in about.languages[:3]),
        (about.source or about.publisher or "")[:LONGEST_TITLE],
    ]
    return Hit(
        record=record,
        about=about,
        url=folder + record.public_id,
        title=highlighter.whole(title_of(about), "title"),
        creators=[highlighter.whole(name[:LONGEST_TITLE], "creator") for name in names],
        more_creators=len(about.creators) - len(names),
        facts=[fact for fact in facts if fact],
        snippet=highlighter.snippet(about.abstract) if about.abstract else "",
        passage=passage,
        way=next((way.label for way in ways_to(about)), None),
        coins=coins(about),
        copies=len(getattr(record, "copies", [record])),
    )


class ListedCopy(NamedTuple):
    record: Record
    about: Description
    url: str
    title: str
    way: str | None
    version: StrOrPromise | None


def as_copy(record: Record) -> ListedCopy:
    about = record.description
    url, way = reverse("search:record", args=[record.public_id]), next((way.label for way in ways_to(about)), None)
    return ListedCopy(record, about, url, title_of(about), way, VERSIONS.get(about.version or ""))
