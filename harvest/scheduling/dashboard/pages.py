"""What the dashboards have in common."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import django_filters
from django.contrib.auth.decorators import permission_required
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.oai.datestamps import format_datestamp
from harvest.staff import csv_download, staff_page
from harvest.tables import csv_lines

for_operators = permission_required("scheduling.view_plan", raise_exception=True)


class Filters(django_filters.FilterSet):
    @property
    def rows(self) -> QuerySet[Any]:
        # `qs` alone passes over an invalid filter, and so shows rows that were not asked for.
        return self.qs if self.is_valid() else self.queryset.none()


class PlanFilters(Filters):
    q = django_filters.CharFilter(label=_("Repository"), method="named", max_length=200)

    def named(self, plans: QuerySet[Any], name: str, text: str) -> QuerySet[Any]:
        return plans.filter(Q(repository__name__icontains=text) | Q(repository__slug__icontains=text))


def render(request: HttpRequest, name: str, title: str, **context: Any) -> HttpResponse:
    context |= {"title": title, "tab": name, "now": timezone.now()}
    return staff_page(request, f"dashboard/{name}.html", context)


def wants_csv(request: HttpRequest) -> bool:
    return request.GET.get("format") == "csv"


def export(name: str, errors: Any, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> HttpResponseBase:
    if errors:
        return HttpResponseBadRequest(errors.as_text(), content_type="text/plain; charset=utf-8")
    cells = ([format_datestamp(cell) if isinstance(cell, datetime) else cell for cell in row] for row in rows)
    return csv_download(name, csv_lines(header, cells))
