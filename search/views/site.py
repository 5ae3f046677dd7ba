"""What crawlers and browsers ask for: robots rules, sitemaps, the site's colour and its logo."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import escape
from django.views.decorators.cache import cache_control

from harvest.models import Record
from search.models import Collection
from search.views.base import page, site_url
from search.views.hits import record_folder
from search.views.overview import public_repositories

# Each sitemap holds one range of ids, so none needs an offset. The protocol allows 50,000 addresses.
IDS_A_SITEMAP = 25_000
cached = cache_control(public=True, max_age=3600)


@page
def robots(request: HttpRequest) -> HttpResponse:
    return render(request, "search/robots.txt", {"site": site_url(request)}, content_type="text/plain; charset=utf-8")


@page
def sitemap_index(request: HttpRequest) -> HttpResponse:
    paths = [reverse("search:sitemap-pages"), *(reverse("search:sitemap", args=[n]) for n in _filled_ranges())]
    return _sitemap(request, "sitemapindex", "sitemap", [(path, "") for path in paths])


@page
def sitemap_of_pages(request: HttpRequest) -> HttpResponse:
    paths = [
        *(reverse(f"search:{name}") for name in ("home", "repositories", "statistics")),
        *(reverse("search:repository", args=[slug]) for slug in public_repositories().values_list("slug", flat=True)),
        *(collection.get_absolute_url() for collection in Collection.objects.all()),
    ]
    return _sitemap(request, "urlset", "url", [(path, "") for path in paths])


@page
def sitemap_of_records(request: HttpRequest, number: int) -> HttpResponse:
    first = min(number, 2**40) * IDS_A_SITEMAP
    records = Record.objects.live().filter(pk__range=(first, first + IDS_A_SITEMAP - 1))
    if not (rows := records.values_list("public_id", "changed_at")):
        raise Http404
    folder = record_folder()
    return _sitemap(request, "urlset", "url", [(folder + name, f"<lastmod>{at.date()}</lastmod>") for name, at in rows])


def _filled_ranges() -> Iterator[int]:
    ids, number = Record.objects.live().order_by("pk").values_list("pk", flat=True), -1
    while following := ids.filter(pk__gte=(number + 1) * IDS_A_SITEMAP).first():
        yield (number := following // IDS_A_SITEMAP)


def _sitemap(request: HttpRequest, root: str, tag: str, entries: list[tuple[str, str]]) -> HttpResponse:
    site = escape(site_url(request))
    body = "".join(f"<{tag}><loc>{site}{path}</loc>{more}</{tag}>\n" for path, more in entries)
    return HttpResponse(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
        f"{body}</{root}>\n",
        content_type="application/xml; charset=utf-8",
    )


@cached
def colour(request: HttpRequest) -> HttpResponse:
    return HttpResponse(f":root {{ --brand: {settings.SITE_COLOUR}; }}\n", content_type="text/css")


@cached
def logo(request: HttpRequest) -> HttpResponseBase:
    if settings.SITE_LOGO and (path := Path(settings.SITE_LOGO).expanduser()).is_file():
        return FileResponse(path.open("rb"))
    if settings.SITE_LOGO.startswith(("http://", "https://", "/")):
        return redirect(settings.SITE_LOGO)
    raise Http404
