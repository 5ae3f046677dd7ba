"""Saved records."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from community.models import MOST_SAVED, Reader
from community.views.base import personal
from harvest.export import with_works
from harvest.models import Record
from search.citations import FORMATS
from search.state import DEFAULT_SIZE
from search.views.hits import hits
from search.views.results import download


def _shown(reader: Reader) -> QuerySet[Record]:
    return with_works(reader.saved_records()).prefetch_related("repository")


@personal("GET")
def saved(request: HttpRequest, reader: Reader) -> HttpResponse:
    page = Paginator(_shown(reader), DEFAULT_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "rows": [[hit] for hit in hits(page)], "formats": FORMATS}
    return render(request, "community/saved.html", context)


@personal("GET")
def export(request: HttpRequest, reader: Reader, extension: str) -> HttpResponse:
    return download(list(_shown(reader)), "saved", extension)


@personal("POST")
def save_record(request: HttpRequest, reader: Reader, public_id: str) -> HttpResponse:
    record = get_object_or_404(Record.objects.live(), public_id=public_id)
    with transaction.atomic():
        Reader.objects.select_for_update().get(pk=reader.pk)
        if reader.saved_records().exclude(pk=record.pk).count() < MOST_SAVED:
            reader.saved.get_or_create(record=record)
        else:
            refusal = _("You have %(limit)s saved records, which is the most there can be. Please remove one first.")
            messages.error(request, refusal % {"limit": f"{MOST_SAVED:,}"})
    return redirect("search:record", public_id)


@personal("POST")
def forget_record(request: HttpRequest, reader: Reader, public_id: str) -> HttpResponse:
    reader.saved.filter(record__public_id=public_id).delete()
    if "page" in request.POST:
        return redirect(reverse("community:saved", query={"page": request.POST["page"]}))
    return redirect("search:record", public_id)
