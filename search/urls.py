from django.contrib import admin
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import RedirectView
from django.views.i18n import set_language

from harvest.lazy import lazy_view
from search.views import browse, overview, records, results, site

app_name = "search"
urlpatterns = [
    path("", overview.home, name="home"),
    path("search", results.results, name="results"),
    path("search/advanced", results.advanced, name="advanced"),
    path("search/suggest", results.suggest, name="suggest"),
    path("search/feed.atom", results.feed, name="feed"),
    path("search/export.<slug:extension>", results.export, name="export"),
    path("records/<slug:public_id>", records.record, name="record"),
    path("records/<slug:public_id>/go/<int:number>", records.onward, name="onward"),
    path("records/<slug:public_id>/citation.<slug:extension>", records.citation, name="citation"),
    path("records/<slug:public_id>/original", records.original, name="original"),
    path("records/<slug:public_id>/original.xml", records.original, {"is_download": True}, name="original-xml"),
    path("works/<slug:public_id>/", admin.site.admin_view(lazy_view("search.works.views.work")), name="work"),
    path("repositories/", overview.repositories, name="repositories"),
    path("repositories/<slug:slug>", overview.repository, name="repository"),
    path("collections/", overview.collections, name="collections"),
    path("collections/<slug:slug>", results.collection, name="collection"),
    path("statistics", overview.statistics, name="statistics"),
    path("browse/", RedirectView.as_view(pattern_name="search:subjects")),
    path("browse/subjects", browse.names, {"facet": "subject"}, name="subjects"),
    path("browse/creators", browse.names, {"facet": "creator"}, name="creators"),
    path("browse/titles", browse.titles, name="titles"),
    path("browse/dates", browse.dates, name="dates"),
    path("browse/types", browse.values, {"facet": "type"}, name="types"),
    path("browse/languages", browse.values, {"facet": "language"}, name="languages"),
    # A CSRF token on every page would hand each reader a unique cookie, to guard a harmless choice.
    path("language", csrf_exempt(set_language), name="language"),
    path("robots.txt", site.robots),
    path("sitemap.xml", site.sitemap_index, name="sitemap-index"),
    path("sitemap-pages.xml", site.sitemap_of_pages, name="sitemap-pages"),
    path("sitemap-<int:number>.xml", site.sitemap_of_records, name="sitemap"),
    path("colour.css", site.colour, name="colour"),
    path("logo", site.logo, name="logo"),
]
