"""What is taken down leaves every public route at once. A new route fails here until it is listed."""

import gzip

import pytest
from django.urls import URLResolver, get_resolver

from harvest.quality.takedowns import take_down
from publish.api.endpoints import ENDPOINTS
from publish.models import Identity
from search.indexer import catch_up
from search.models import Collection
from tests.factories import make_record, store_xml
from tests.harvest.metadata.records import MODS

# Every field of the record holds this word, and no request does, so none can echo it.
MARK = "quokka"
OAI = "/oai?verb={}&metadataPrefix={}"
FORMATS = ["oai_dc", "oai_openaire", "sp_record", "mods"]

# By route: requests whose answers show the record while it is live.
SHOWING = {
    "": ["/"],
    "search": ["/search", "/search?q=reef", "/search?q=quokkb", "/search?q=reef&sort=title"],
    "search/suggest": ["/search/suggest?q=quok", "/search/suggest?q=reef"],
    "search/feed.atom": ["/search/feed.atom?q=reef"],
    "search/export.<slug:extension>": [
        f"/search/export.{extension}?q=reef" for extension in ("bib", "ris", "json", "csv")
    ],
    "records/<slug:public_id>": ["/records/{id}", "/records/{neighbour}"],
    "records/<slug:public_id>/go/<int:number>": ["/records/{id}/go/1"],
    "records/<slug:public_id>/citation.<slug:extension>": ["/records/{id}/citation.bib", "/records/{id}/citation.ris"],
    "records/<slug:public_id>/original": ["/records/{id}/original"],
    "records/<slug:public_id>/original.xml": ["/records/{id}/original.xml"],
    "repositories/<slug:slug>": ["/repositories/sample"],
    "collections/<slug:slug>": ["/collections/reefs"],
    "browse/subjects": ["/browse/subjects"],
    "browse/creators": ["/browse/creators"],
    "browse/titles": ["/browse/titles?starts=R"],
    "oai": [
        *(OAI.format("ListRecords", prefix) for prefix in FORMATS),
        *(OAI.format("GetRecord", prefix) + "&identifier={oai}" for prefix in FORMATS),
    ],
    "oai/": ["/oai/?verb=ListRecords&metadataPrefix=oai_dc&set=repository:sample"],
    "api/v1/search": ["/api/v1/search?q=reef"],
    "api/v1/records": ["/api/v1/records", "/api/v1/records?collection=reefs"],
    "api/v1/records/<slug:id>": ["/api/v1/records/{id}"],
    "api/v1/changes": ["/api/v1/changes"],
    "api/v1/dumps/records.jsonl.gz": ["/api/v1/dumps/records.jsonl.gz"],
    "api/v1/dumps/records.csv.gz": ["/api/v1/dumps/records.csv.gz"],
}
# Routes that are not meant to show any record's content. They are asked all the same.
SILENT = {
    **{route: f"/{route}" for route in ["healthz", "search/advanced", "repositories/", "collections/", "statistics"]},
    **{route: f"/{route}" for route in ["browse/", "browse/dates", "browse/types", "browse/languages", "language"]},
    **{route: f"/{route}" for route in ["robots.txt", "sitemap.xml", "sitemap-pages.xml", "colour.css", "logo"]},
    **{route: f"/{route}" for route in ["i18n/setlang/", "oai/sp_record.xsd", "api/v1/docs", "api/v1/openapi.json"]},
    "sitemap-<int:number>.xml": "/sitemap-0.xml",
    "^api(?:/v1)?/?$": "/api",
    r"^api/v1/(?P<route>[\s\S]+)$": "/api/v1/nothing",
    "api/v1/repositories": "/api/v1/repositories",
    "api/v1/repositories/<slug:slug>": "/api/v1/repositories/sample",
    "api/v1/collections": "/api/v1/collections",
    "api/v1/collections/<slug:slug>": "/api/v1/collections/reefs",
}
STAFF_ONLY = ("admin/", "dashboard/", "quality/")


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


def shows_it(client, address):
    response = client.get(address)
    assert response.status_code < 500 and response.status_code != 429, address
    body = response.getvalue()
    response.close()
    if response.get("Content-Type") == "application/gzip":
        body = gzip.decompress(body)
    return MARK in f"{response.headers} {body.decode(errors='replace')}".lower()


def test_every_public_route_is_listed():
    public = {route for route in routes(get_resolver()) if not route.startswith(STAFF_ONLY)}
    assert public | {f"api/v1/{endpoint.route}" for endpoint in ENDPOINTS} == SHOWING.keys() | SILENT.keys()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("erase", [False, True])
def test_a_record_that_is_taken_down_leaves_every_public_route_at_once(client, repository, erase):
    shared = {"title": "Reef fish", "subject": ["reefs"], "creator": ["Ng, Ada"], "date": "2020", "language": "en"}
    neighbour = make_record(repository, description="Coral reef fish.", **shared | {"title": "Reef fish and more fish"})
    record = make_record(
        repository,
        **dict.fromkeys(("description", "publisher", "source", "rights", "contributor"), f"Coral reef fish {MARK}"),
        **shared | {"title": f"Reef fish {MARK}", "subject": ["reefs", MARK], "creator": ["Ng, Ada", f"{MARK}, Bo"]},
        identifier=[f"https://r.example/{MARK}", f"https://r.example/{MARK}.pdf", f"doi:10.1234/{MARK}"],
    )
    mods = repository.stores.create(prefix="mods", namespace="http://www.loc.gov/mods/v3", schema="http://r.example/x")
    store_xml(mods, {record.oai_identifier: MODS.replace("tides", MARK)})
    Collection.objects.create(slug="reefs", name="Reefs", query="reef")
    catch_up()
    client.get("/oai?verb=Identify")
    names = {
        "id": record.public_id,
        "neighbour": neighbour.public_id,
        "oai": Identity.objects.get().prefix + record.public_id,
    }
    showing = [address.format(**names) for addresses in SHOWING.values() for address in addresses]
    assert [address for address in showing if not shows_it(client, address)] == []

    take_down(record, "Court order", erase=erase)
    everything = [*showing, *SILENT.values()]
    assert [address for address in everything if shows_it(client, address)] == [], "before the indexer has seen it"
    catch_up()
    assert [address for address in everything if shows_it(client, address)] == []
