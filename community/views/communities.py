"""A community's own pages."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from community.forms import CommunityForm
from community.interests import take_up
from community.models import Community, Interest, Reader
from community.views.base import personal, posted
from harvest.audit import log_change
from search.service import IndexUnavailable, Results, search
from search.state import SearchState
from search.views.base import page, state_of
from search.views.hits import hits
from search.views.results import results_context

RECENT = 10


def newest(community: Community, size: int, facets: Sequence[str] = ()) -> Results:
    scope = community.scope
    return search(SearchState(collection=scope, sort="added", size=size), facets) if scope else Results()


def _found(slug: str) -> Community:
    return get_object_or_404(Community.objects.prefetch_related("collections"), slug=slug)


@page
def communities(request: HttpRequest) -> HttpResponse:
    return render(request, "community/communities.html", {"communities": Community.objects.all()})


@page
def community(request: HttpRequest, slug: str) -> HttpResponse:
    found, user = _found(slug), request.user
    context: dict[str, Any] = {
        "community": found,
        "members": found.subscriptions.count(),
        "is_member": user.is_authenticated and found.subscriptions.filter(reader=user.pk).exists(),
        "may_edit": user.has_perm("community.change_community", found),
    }
    with suppress(IndexUnavailable):  # the rest of the page needs no index
        results = newest(found, RECENT, ["subject"])
        context |= {"results": results, "hits": hits(results.records)}
    return render(request, "community/community.html", context)


@page
def within(request: HttpRequest, slug: str) -> HttpResponse:
    found = _found(slug)
    if not found.scope:
        return redirect(found)
    context = results_context(request, state_of(request, collection=found.scope))
    context["carried"] = [pair for pair in context["carried"] if pair[0] != "collection"]
    return render(request, "community/search.html", context | {"community": found})


@login_required
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    found = _found(slug)
    if not request.user.has_perm("community.change_community", found):
        raise PermissionDenied
    name = found.name
    form = CommunityForm(posted(request), instance=found)
    if form.is_valid():
        form.save()
        if form.changed_data:
            log_change(request, found, f"Changed {', '.join(form.changed_data)}.")
        messages.success(request, _("Your changes are saved."))
        return redirect(found)
    return render(request, "community/edit_community.html", {"form": form, "community": found, "name": name})


@personal("POST")
def join(request: HttpRequest, reader: Reader, slug: str) -> HttpResponse:
    found = _found(slug)
    try:
        take_up(reader, Interest(community=found))
    except ValidationError as error:
        messages.error(request, error.messages[0])
    return redirect(found)


@personal("POST")
def leave(request: HttpRequest, reader: Reader, slug: str) -> HttpResponse:
    found = _found(slug)
    reader.interests.filter(community=found).delete()
    return redirect(found)
