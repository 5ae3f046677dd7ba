"""A reader's private feed, and a community's public one."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from community.models import Community, Reader
from community.news import NewsFinder, interests_of
from community.views.communities import newest
from search.service import current_index
from search.views.base import page
from search.views.results import FEED_ENTRIES, atom
from search.works.copies import best_copies

PRIVATE_ENTRIES = 100


@never_cache
@page
def private(request: HttpRequest, secret: str) -> HttpResponse:
    reader = get_object_or_404(Reader, feed_secret=secret, user__is_active=True)
    finder = NewsFinder(current_index())
    ids = {pk for interest in interests_of(reader.pk) for pk in finder.news(interest, PRIVATE_ENTRIES).ids}
    records = best_copies(sorted(ids, reverse=True)[:PRIVATE_ENTRIES])
    with translation.override(reader.language):
        response = atom(request, [_("For you")], reverse("community:for-you"), records)
    response["X-Robots-Tag"] = "noindex"
    return response


@page
def of_community(request: HttpRequest, slug: str) -> HttpResponse:
    community = get_object_or_404(Community, slug=slug)
    return atom(request, [community.name], community.get_absolute_url(), newest(community, FEED_ENTRIES).records)
