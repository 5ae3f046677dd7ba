from collections import defaultdict
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from search.charts import bars, year_histogram
from search.documents import MAX_VALUE
from search.index.reader import Count
from search.scope import still_public
from search.service import current_index, search
from search.state import SearchState
from search.text import title_key
from search.views.base import page, state_of
from search.views.results import listing

MOST_NAMES = 300
# By the name of each one's URL.
TABS = {
    "search:subjects": _("Subjects"),
    "search:titles": _("Titles"),
    "search:creators": _("Creators"),
    "search:dates": _("Dates"),
    "search:types": _("Types"),
    "search:languages": _("Languages"),
    "search:repositories": _("Repositories"),
}


def browse_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    here = request.resolver_match.view_name if request.resolver_match else ""
    return render(request, f"search/{template}.html", context | {"tabs": TABS, "here": here, "heading": TABS[here]})


@page
def values(request: HttpRequest, facet: str) -> HttpResponse:
    return browse_page(request, "browse_values", {"bars": bars(facet, _counts(facet), SearchState())})


@page
def dates(request: HttpRequest) -> HttpResponse:
    counts, decades = _counts("year"), defaultdict(list)
    for count in sorted(counts):
        decades[count.value // 10 * 10].append(count)
    context = {
        "histogram": year_histogram(counts, SearchState(), 80),
        "decades": [(start, f"{start}..{start + 9}", years) for start, years in reversed(decades.items())],
    }
    return browse_page(request, "browse_dates", context)


@page
def names(request: HttpRequest, facet: str) -> HttpResponse:
    """Too many to page through: it lists the commonest that begin so, and offers the next letter."""
    start, counts = state_of(request).starts, []
    if index := current_index():
        public = still_public(index)
        if start:
            counts = index.values(public, facet, start, MOST_NAMES + 1)
        else:
            counts = index.facets(public, [facet], MOST_NAMES // 2)[facet]
    shown = [count for count in counts[:MOST_NAMES] if len(count.value) <= MAX_VALUE]
    context = {"facet": facet, "counts": sorted(shown, key=lambda count: title_key(count.value))}
    return browse_page(request, "browse_names", context | _alphabet(start, len(counts) > MOST_NAMES))


@page
def titles(request: HttpRequest) -> HttpResponse:
    state = state_of(request, sort="title", starts=request.GET.get("starts", "").strip() or "A")
    context = listing(request, state, [])
    return browse_page(
        request, "browse_titles", context | _alphabet(state.starts, context["results"].total > MOST_NAMES)
    )


def _counts(facet: str) -> list[Count]:
    return search(SearchState(size=0), [facet]).facets[facet]


def _alphabet(start: str, has_more: bool) -> dict[str, Any]:
    longer = [start + letter for letter in ascii_lowercase] if has_more and start[-1:].isascii() else []
    return {"start": start, "letters": ascii_uppercase, "longer": longer, "has_more": has_more}
