from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.core.exceptions import DisallowedRedirect
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from lxml import etree

from access_log.middleware import served
from harvest.export import with_works
from harvest.metadata.links import link_to
from harvest.metadata.rights import licence_name
from harvest.models import Record
from harvest.oai.xml import parse_element
from search import hints
from search.citations import FORMATS, meta_tags
from search.index.reader import IndexUnavailable, snapshot
from search.labels import title_of
from search.links.finding import links_beside
from search.models import Collection
from search.views.base import notice, page, site_url
from search.views.hits import as_copy, hits
from search.views.results import download
from search.ways import ways_to
from search.works.copies import copies_of

NAMES_SHOWN = 12


def of_live_record(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponseBase]:
    @page
    @wraps(view)
    def answer(request: HttpRequest, public_id: str, **kwargs: Any) -> HttpResponse:
        records = with_works(Record.objects.select_related("repository"))
        record = get_object_or_404(records, public_id=public_id, was_live=True)
        if record.status != Record.Status.LIVE:
            reason = _("Its repository has withdrawn it, or it was removed from this portal.")
            return notice(request, 410, _("This record is no longer available"), reason)
        return view(request, record, **kwargs)

    return answer


@of_live_record
def record(request: HttpRequest, record: Record) -> HttpResponse:
    record.copies = copies_of(record)
    served(request, [copy.repository_id for copy in record.copies])
    about, similar = record.description, []
    with suppress(IndexUnavailable):  # the record itself needs no index
        [similar] = hints.similar([record], snapshot())
    creators = [(name, about.orcids.get(name)) for name in about.creators]
    copies = list(map(as_copy, record.copies)) if len(record.copies) > 1 else []
    context = {
        "record": record,
        "about": about,
        "title": title_of(about, 2000),
        "canonical": site_url(request) + request.path,
        "meta_tags": meta_tags(about),
        "creators": creators[:NAMES_SHOWN],
        "more_creators": creators[NAMES_SHOWN:],
        "ways": ways_to(about),
        "copies": copies,
        "open_copy": next((each for each in copies if each.about.access == "open" != about.access), None),
        "licence": about.licence and licence_name(about.licence),
        "identifiers": _linked([f"doi:{about.doi}"] * bool(about.doi) + about.identifiers),
        "links": links_beside(ways_to(about), record.copies),
        "collections": Collection.objects.filter(memberships__record=record, memberships__is_current=True),
        "prefixes": record.originals.filter(is_deleted=False).values_list("store__prefix", flat=True),
        "formats": {extension: kind for extension, kind in FORMATS.items() if extension != "csv"},
        "similar": hits(similar),
    }
    return render(request, "search/record.html", context)


def _linked(identifiers: list[str]) -> list[tuple[str, str, str | None]]:
    names = {"hdl": "Handle", "arxiv": "arXiv"}
    split = ((each, *each.partition(":")[::2]) for each in identifiers)
    return [(names.get(scheme, scheme.upper()), value, link_to(whole)) for whole, scheme, value in split]


@of_live_record
def onward(request: HttpRequest, record: Record, number: int) -> HttpResponse:
    """Counts the click, and leads only to an address that the record itself has."""
    ways = ways_to(record.description)
    if not 1 <= number <= len(ways):
        raise Http404
    served(request, [record.repository_id])
    try:
        return HttpResponseRedirect(ways[number - 1].url)
    except (ValueError, DisallowedRedirect):  # a repository's link that is no address after all
        raise Http404 from None


@of_live_record
def citation(request: HttpRequest, record: Record, extension: str) -> HttpResponse:
    return download([record], record.public_id, extension)


@of_live_record
def original(request: HttpRequest, record: Record, is_download: bool = False) -> HttpResponse:
    originals = record.originals.filter(is_deleted=False).select_related("store").order_by("-store__is_primary")
    wanted = request.GET.get("format")
    if not (found := next((each for each in originals if wanted in (None, each.store.prefix)), None)):
        raise Http404
    if is_download:
        # Shown in place, XML from a repository could run scripts in our name.
        response = HttpResponse(found.xml, content_type="application/xml; charset=utf-8")
        response["Content-Disposition"] = content_disposition_header(True, f"{record.public_id}.xml") or ""
        response["Content-Security-Policy"] = "sandbox"
        return response
    root = parse_element(found.xml)
    etree.indent(root)
    xml = etree.tostring(root, encoding="unicode")
    context = {"record": record, "title": title_of(record.description), "prefix": found.store.prefix, "xml": xml}
    return render(request, "search/original.html", context)
