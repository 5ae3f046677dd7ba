"""What is new: for all of a reader's interests, and for one."""

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from community.arrivals import Horizon, hides_works
from community.mailing import can_mail
from community.models import Reader
from community.news import NewsFinder, interests_of, with_records
from community.recommendations import recommend
from community.views.base import personal
from search.labels import title_of
from search.service import current_index
from search.state import DEFAULT_SIZE, MAX_DEPTH
from search.views.hits import hits

WORKS_AN_INTEREST = 5


class PeriodForm(forms.Form):
    after = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    until = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    page = forms.IntegerField(required=False, min_value=1, max_value=MAX_DEPTH // DEFAULT_SIZE)


@personal("GET")
def for_you(request: HttpRequest, reader: Reader) -> HttpResponse:
    index = current_index()
    finder = NewsFinder(index)
    news = with_records([finder.news(each, WORKS_AN_INTEREST, reader.seen_until) for each in interests_of(reader.pk)])
    recommended = recommend(reader, index) if index else []
    sections = [(each, hits(each.records)) for each in news if each.records]
    context = {
        "reader": reader,
        "position": index.position if index and not hides_works(index, reader.seen_until, index.position) else 0,
        "sections": sections,
        "quiet": [each for each in news if not each.records],
        "recommended": [(each, hits([each.record]), title_of(each.source.description, 70)) for each in recommended],
    }
    return render(request, "community/for_you.html", context)


@personal("POST")
def seen(request: HttpRequest, reader: Reader) -> HttpResponse:
    """Up to where the page ended: what came while it was open stays new."""
    form = PeriodForm(request.POST)
    if form.is_valid() and (index := current_index()):
        until = min(form.cleaned_data["until"] or 0, Horizon(index).after(reader.seen_until))
        Reader.objects.filter(pk=reader.pk, seen_until__lt=until).update(seen_until=until)
    return redirect("community:for-you")


@personal("GET")
def interest(request: HttpRequest, reader: Reader, pk: int) -> HttpResponse:
    found, form = get_object_or_404(interests_of(reader.pk), pk=pk), PeriodForm(request.GET)
    if not form.is_valid():
        raise Http404
    after, until, page = (form.cleaned_data[name] for name in ("after", "until", "page"))
    offset = ((page or 1) - 1) * DEFAULT_SIZE
    finder = NewsFinder(current_index())
    [news] = with_records([finder.news(found, DEFAULT_SIZE, after or 0, until, offset)])
    context = {
        "interest": found,
        "news": news,
        "hits": hits(news.records),
        "state": None if news.is_outdated else finder.search_of(found),
        "can_mail": can_mail(),
        "is_period": bool(after or until),
        "page": Paginator(range(min(news.total, MAX_DEPTH)), DEFAULT_SIZE).get_page(page),
    }
    return render(request, "community/interest.html", context)
