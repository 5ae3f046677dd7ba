"""/api/v1/search."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from access_log.middleware import served
from harvest.export import record_json
from publish.api import shapes
from publish.api.replies import ApiError, link, refusal, reply, valid
from search import service
from search.forms import SearchForm
from search.state import DEFAULT_SIZE, MAX_DEPTH


class CursorForm(forms.Form):
    cursor = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=2**53,
        help_text=_("To read all results, in the order of their arrival: 0, and then each page's next_cursor."),
    )


def search(request: HttpRequest) -> HttpResponse:
    query = request.GET.copy()
    cursor = valid(CursorForm(query)).cleaned_data["cursor"]
    if cursor is not None:
        if query.get("sort") not in (None, "", "id"):
            raise refusal("sort", "A cursor reads in the order of arrival. Leave out sort or cursor.")
        query.pop("page", None)
        query["sort"], query["after"] = "id", str(cursor)
    form = SearchForm(query)
    # The form's own words are for readers, who have no cursor.
    if form.errors and _depth(form.cleaned_data) > MAX_DEPTH:
        raise refusal("page", f"Pages reach the first {MAX_DEPTH:,} results. Start with cursor=0 to read them all.")
    state = valid(form).state()
    try:
        # Later pages of a cursor would only repeat the first one's facets.
        results = service.search(state, facets=()) if cursor else service.search(state)
    except service.IndexUnavailable as error:
        raise ApiError(503, str(error), headers={"Retry-After": "10"}) from None
    if state.sort == "id":
        following = None if results.next_after is None else link(request, cursor=results.next_after)
    else:
        following = link(request, page=state.page + 1) if 0 < state.page * state.size < results.total else None
    if not cursor:  # reading on to the end is copying, not demand
        served(request, results.repositories)
    hits = [record_json(found) | {"partial": False} for found in results.records]
    hits += [record_json(found) | {"partial": True} for found in results.partial]
    facets = {name: [shapes.Count(*count) for count in counts] for name, counts in results.facets.items()}
    return reply(shapes.SearchPage(following, results.next_after, results.total, hits, facets))


def _depth(chosen: dict[str, int | None]) -> int:
    return (chosen.get("page") or 1) * (chosen.get("size") or DEFAULT_SIZE)
