"""A reader's private feed, and a community's public one."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from community.models import Community, Reader
from community.news import interests_of, news_for
from community.views.communities import newest
from search.service import current_index, hydrate
from search.views.base import page
from search.views.results import FEED_ENTRIES, atom

PRIVATE_ENTRIES = 100


@never_cache
@page
def private(request: HttpRequest, secret: str) -> HttpResponse:
    reader = get_object_or_404(Reader, feed_secret=secret, user__is_active=True)
    index = current_index()
    ids = {pk for interest in interests_of(reader.pk) for pk in news_for(interest, index, PRIVATE_ENTRIES).ids}
    records = hydrate(sorted(ids, reverse=True)[:PRIVATE_ENTRIES])
    with translation.override(reader.language):
        response = atom(request, [_("For you")], reverse("community:for-you"), records)
    response["X-Robots-Tag"] = "noindex"
    return response


@page
def of_community(request: HttpRequest, slug: str) -> HttpResponse:
    community = get_object_or_404(Community, slug=slug)
    return atom(request, [community.name], community.get_absolute_url(), newest(community, FEED_ENTRIES).records)
