"""Adding, changing and removing interests."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from community.forms import InterestForm, as_name
from community.interests import take_up
from community.mailing import can_mail
from community.models import MOST_INTERESTS, Interest, Reader
from community.views.base import personal, posted
from search import sidebar
from search.models import Collection
from search.state import SearchState
from search.views.base import state_of


@personal("GET", "POST")
def interests(request: HttpRequest, reader: Reader) -> HttpResponse:
    form = InterestForm(posted(request), in_words=True)
    mine = reader.interests.select_related("community")
    context = {"form": form, "interests": mine, "limit": MOST_INTERESTS, "can_mail": can_mail()}
    return _taken_up(request, reader, form) or render(request, "community/interests.html", context)


@personal("GET", "POST")
def save_search(request: HttpRequest, reader: Reader) -> HttpResponse:
    asked = state_of(request)
    state = SearchState(asked.q, tuple(sorted(asked.filters)), asked.collection, asked.starts)
    collections = Collection.objects.filter(slug__in=state.collection.split(","))
    terms = [
        *([(_("Words"), state.q)] if state.q else []),
        *((_("Collection"), collection.name) for collection in collections),
        *((facet, choice.label) for facet, choice in sidebar.chips(state)),
    ]
    name = as_name(" · ".join(text for _facet, text in terms)) or _("All records")
    form = InterestForm(posted(request), instance=Interest(name=name, parameters=state.query_string))
    del form.fields["is_mailed"]
    context = {"form": form, "terms": terms, "state": state}
    return _taken_up(request, reader, form) or render(request, "community/save_form.html", context)


@personal("GET", "POST")
def edit_interest(request: HttpRequest, reader: Reader, pk: int) -> HttpResponse:
    interest = get_object_or_404(reader.interests, pk=pk)
    name = str(interest)
    form = InterestForm(posted(request), instance=interest)
    if not can_mail():
        del form.fields["is_mailed"]
    if form.is_valid():
        form.save()
        return redirect("community:interests")
    return render(request, "community/edit_interest.html", {"form": form, "interest": interest, "name": name})


@personal("POST")
def remove_interest(request: HttpRequest, reader: Reader, pk: int) -> HttpResponse:
    interest = get_object_or_404(reader.interests, pk=pk)
    messages.success(request, _("“%(name)s” is no longer among your interests.") % {"name": interest})
    interest.delete()
    return redirect("community:interests")


def _taken_up(request: HttpRequest, reader: Reader, form: InterestForm) -> HttpResponse | None:
    if not form.is_valid():
        return None
    try:
        interest = take_up(reader, form.instance)
    except ValidationError as error:
        form.add_error(None, error)
        return None
    messages.success(request, _("“%(name)s” is among your interests.") % {"name": interest})
    return redirect(interest)
