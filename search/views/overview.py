"""The information space and its parts: home, repositories, collections and statistics."""

from contextlib import suppress
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from harvest.models import Repository
from search.charts import bars, growth, year_histogram
from search.fields import FACETS
from search.models import Collection
from search.query.tree import Value, all_of
from search.scope import still_public
from search.service import IndexUnavailable, search
from search.state import SearchState
from search.views.base import page
from search.views.browse import browse_page
from search.views.hits import hits

NEWEST = 5
BARS = 8


def public_repositories() -> QuerySet[Repository]:
    gone = Q(status=Repository.Status.RETIRED, record_count=0)
    return Repository.objects.exclude(gone).defer("offered_sets", "offered_formats")


def _totals() -> dict[str, Any]:
    return public_repositories().aggregate(
        records=Sum("record_count", default=0), repositories=Count("pk"), harvested_at=Max("harvested_at")
    )


@page
def home(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"totals": _totals(), "collections": Collection.objects.all()[:6]}
    with suppress(IndexUnavailable):
        found = search(SearchState(size=NEWEST), ["type", "language", "subject", "repository", "access"])
        context |= {name: bars(name, counts[:6], SearchState()) for name, counts in found.facets.items()}
        context |= {"hits": hits(found.records), "open": dict(found.facets["access"]).get("open")}
    return render(request, "search/home.html", context)


@page
def repositories(request: HttpRequest) -> HttpResponse:
    return browse_page(request, "repositories", {"repositories": public_repositories()})


@page
def repository(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_object_or_404(public_repositories(), slug=slug)
    context = _pictures(SearchState(filters=(("repository", slug),), size=NEWEST), ["type", "language", "subject"])
    return render(
        request, "search/repository.html", context | {"repository": found, "harvested_at": found.harvested_at}
    )


@page
def statistics(request: HttpRequest) -> HttpResponse:
    context = _pictures(SearchState(size=0), ["type", "language", "repository"])
    return render(request, "search/statistics.html", context | _totals())


@page
def collections(request: HttpRequest) -> HttpResponse:
    return render(request, "search/collections.html", {"collections": Collection.objects.all()})


def _pictures(state: SearchState, facets: list[str]) -> dict[str, Any]:
    found = search(state, ["year", "access", *facets])
    state = state.but(size=SearchState.size)
    context = {
        "state": state,
        "total": found.total,
        "hits": hits(found.records),
        "open_percent": round(100 * dict(found.facets["access"]).get("open", 0) / (found.total or 1)),
        "access_unknown": found.total - sum(each.count for each in found.facets["access"]),
        "histogram": year_histogram(found.facets["year"], state, 60),
        "charts": [
            *((FACETS[name].label, bars(name, found.facets[name][:BARS], state)) for name in facets),
            (FACETS["access"].label, bars("access", found.facets["access"], state, found.total)),
        ],
    }
    if found.index:
        chosen = [Value("repository", (slug,)) for slug in state.chosen("repository")]
        context["growth"] = growth(all_of([still_public(found.index), *chosen]), found.index)
    return context
