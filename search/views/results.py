"""Result lists: as a page, a download and a feed; and the ways to write a query."""

import math
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape
from django.utils.http import content_disposition_header
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from access_log.middleware import served
from harvest.models import Record
from search import hints, sidebar
from search.citations import FORMATS
from search.fields import FACETS, SORTS
from search.forms import AdvancedForm, TypedText
from search.highlights import Highlighter
from search.labels import labels, title_of
from search.models import Collection
from search.query import parser
from search.service import FEW, current_index, search
from search.state import MAX_DEPTH, SearchState
from search.templatetags.portal import search_link
from search.views.base import page, site_url, state_of
from search.views.hits import hits

MOST_EXPORTED = 1000
FEED_ENTRIES = 50


@page
def results(request: HttpRequest) -> HttpResponse:
    state = state_of(request)
    return _results(
        request, state, Collection.objects.filter(slug=state.collection).first() if state.collection else None
    )


@page
def collection(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_object_or_404(Collection, slug=slug)
    return _results(request, state_of(request, collection=slug), found)


def _results(request: HttpRequest, state: SearchState, collection: Collection | None) -> HttpResponse:
    return render(request, "search/results.html", results_context(request, state, collection))


def results_context(request: HttpRequest, state: SearchState, collection: Collection | None = None) -> dict[str, Any]:
    context = listing(request, state, list(FACETS))
    found = context["results"]
    context |= {
        "collection": collection,
        "groups": sidebar.groups(state, found.facets),
        "chips": sidebar.chips(state),
        "unfiltered": state.but(filters=(), starts=""),
        "carried": state.but(q="").parameters,
        "exported": state.but().query_string,
        "sort": SORTS[state.sort].label,
        "sorts": [
            (name, sort.label, state.but(sort=name).query_string) for name, sort in SORTS.items() if name != "id"
        ],
        "formats": FORMATS,
        "most_exported": MOST_EXPORTED,
    }
    if (
        found.index
        and found.total < FEW
        and state.page == 1
        and (q := hints.respelled(state, found.total, found.index))
    ):
        context["respelled"] = state.but(q=q)
    if not found.total and context["chips"]:
        context["total_unfiltered"] = search(context["unfiltered"].but(size=0), ()).total
    if request.user.has_perm("search.add_collection"):
        context["as_query"] = _as_query(state, collection)
    return context


def listing(request: HttpRequest, state: SearchState, facets: list[str]) -> dict[str, Any]:
    """The context of search/list.html."""
    state = state if state.size else state.but(size=SearchState.size)
    found = search(state, facets)
    served(request, found.repositories)
    highlighter = Highlighter(found.query, found.index)
    last = min(math.ceil(found.total / state.size), MAX_DEPTH // state.size)
    near = sorted(number for number in {1, *range(state.page - 2, state.page + 3)} if 1 <= number <= last)
    return {
        "state": state,
        "q": state.q,
        "results": found,
        "hits": hits(found.records, highlighter),
        "partial_hits": hits(found.partial, highlighter),
        "first_rank": (state.page - 1) * state.size + 1,
        "pages": [(n, state.but(page=n).query_string, n > 1 and n - 1 not in near) for n in near] if last > 1 else [],
        "previous": state.but(page=min(state.page - 1, last)) if state.page > 1 and last else None,
        "next": state.but(page=state.page + 1) if state.page < last else None,
        "is_cut_off": state.page == last and found.total > last * state.size,
    }


def _as_query(state: SearchState, collection: Collection | None) -> str:
    parts = [parser.self_contained(text) for text in (collection and collection.query, state.q) if text]
    for name in FACETS:
        values = [f'{name}:"{parser.unquoted(value)}"' for value in state.chosen(name)]
        parts += [f"({' OR '.join(values)})"] if len(values) > 1 else values
    return " ".join(parts)


def download(records: list[Record], name: str, extension: str) -> HttpResponse:
    if not (kind := FORMATS.get(extension)):
        raise Http404
    response = HttpResponse(kind.write(records), content_type=f"{kind.media_type}; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.{extension}") or ""
    return response


@page
def export(request: HttpRequest, extension: str) -> HttpResponse:
    state = state_of(request).but(size=MOST_EXPORTED)
    return download(search(state, (), with_partial=False).records, "results", extension)


@page
def feed(request: HttpRequest) -> HttpResponse:
    state = state_of(request).but(sort="added", size=SearchState.size)
    names = [state.q, state.collection, *(choice.label for _, choice in sidebar.chips(state))]
    path = f"{reverse('search:results')}?{state.query_string}"
    return atom(request, names, path, search(state.but(size=FEED_ENTRIES), ()).records)


def atom(request: HttpRequest, names: list[str], path: str, records: list[Record]) -> HttpResponse:
    """A feed of records from `best_copies`, for the page at `path`."""
    site = site_url(request)
    atom = Atom1Feed(
        title=TypedText().to_python(" · ".join(filter(None, [settings.SITE_NAME, *names]))),
        link=site + path,
        feed_url=site + request.get_full_path(),
        description="",
        author_name=settings.SITE_NAME,
        language=get_language(),
    )
    for record in records:
        about, link = record.description, site + reverse("search:record", args=[record.public_id])
        atom.add_item(
            title=title_of(about),
            link=link,
            # A better copy that arrives later is no news.
            unique_id=site + reverse("search:record", args=[record.work_name or record.public_id]),
            description=escape(about.abstract or ""),  # Django declares a summary to be HTML
            author_name="; ".join(about.creators[:20]) or None,
            updateddate=record.changed_at,
            categories=about.subjects[:20],
        )
    return HttpResponse(atom.writeString("utf-8"), content_type=atom.content_type)


@page
def suggest(request: HttpRequest) -> HttpResponse:
    index = current_index()
    found = hints.suggestions(TypedText().to_python(request.GET.get("q")), index) if index else ([], [], [])
    options = [
        *((value, _("Subject"), search_link(value, "subject")) for value in found[0]),
        *((value, _("Creator"), search_link(value, "creator")) for value in found[1]),
        *(
            (title_of(each.description, 120), _("Title"), reverse("search:record", args=[each.public_id]))
            for each in found[2]
        ),
    ]
    return JsonResponse({"suggestions": [dict(zip(("text", "kind", "url"), each, strict=True)) for each in options]})


@page
def advanced(request: HttpRequest) -> HttpResponse:
    facets = search(SearchState(size=0), ["type", "language", "access", "repository"]).facets
    choices = {
        name: sorted(labels(name, [count.value for count in counts]).items(), key=lambda pair: pair[1].casefold())
        for name, counts in facets.items()
    }
    form = AdvancedForm(request.GET or None, choices=choices)
    if form.is_valid():
        return redirect(f"{reverse('search:results')}?{urlencode(form.parameters())}")
    fields = list(form)
    context = {
        "sections": [(_("Words"), fields[:4]), (_("In one field"), fields[4:-6]), (_("Limit to"), fields[-6:])],
        "limits": {"length": parser.MAX_LENGTH, "depth": parser.MAX_DEPTH, "results": MAX_DEPTH},
    }
    return render(request, "search/advanced.html", context)
