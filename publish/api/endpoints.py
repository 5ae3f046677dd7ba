"""The API's endpoints. This one table makes its routes, its OpenAPI document and its documentation page."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.http import HttpResponseBase
from django.urls import path
from django.utils.translation import gettext_lazy as _

from publish.api import dumps, searching, shapes, views
from publish.api.filters import ChangesForm, PageForm, RecordFilter
from search.forms import SearchForm


class Endpoint(NamedTuple):
    route: str
    view: Callable[..., HttpResponseBase]
    body: Any  # None for a dump
    summary: Any
    forms: Sequence[type] = ()
    errors: Sequence[int] = ()  # besides those that any call may get
    example: str = ""


ENDPOINTS = [
    Endpoint(
        "search",
        searching.search,
        shapes.SearchPage,
        _("Search the records, with counts for each facet."),
        [SearchForm, searching.CursorForm],
        [503],
        "?q=water&access=open&size=3",
    ),
    Endpoint(
        "records",
        views.records,
        shapes.RecordPage,
        _("List all records, or those of a repository or a collection."),
        [RecordFilter, PageForm],
        example="?size=3",
    ),
    Endpoint("records/<slug:id>", views.record, shapes.LinkedRecord, _("Read one record."), errors=[404, 410]),
    Endpoint(
        "changes",
        views.changes,
        shapes.ChangePage,
        _("Follow additions, edits and deletions, to keep a copy up to date."),
        [ChangesForm],
        example="?size=3",
    ),
    Endpoint("repositories", views.repositories, shapes.RepositoryPage, _("List the repositories."), [PageForm]),
    Endpoint("repositories/<slug:slug>", views.repository, shapes.Repository, _("Read one repository."), errors=[404]),
    Endpoint("collections", views.collections, shapes.CollectionPage, _("List the collections."), [PageForm]),
    Endpoint("collections/<slug:slug>", views.collection, shapes.Collection, _("Read one collection."), errors=[404]),
    Endpoint(
        "dumps/records.jsonl.gz",
        dumps.json_lines,
        None,
        _("Download records as compressed JSON Lines."),
        [RecordFilter],
    ),
    Endpoint("dumps/records.csv.gz", dumps.csv, None, _("Download records as compressed CSV."), [RecordFilter]),
]

urlpatterns = [path(endpoint.route, endpoint.view) for endpoint in ENDPOINTS]
