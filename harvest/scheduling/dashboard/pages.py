"""What the dashboards have in common."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import django_filters
from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.oai.datestamps import format_datestamp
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
    return TemplateResponse(request, f"dashboard/{name}.html", admin.site.each_context(request) | context)


def wants_csv(request: HttpRequest) -> bool:
    return request.GET.get("format") == "csv"


def export(name: str, errors: Any, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> HttpResponseBase:
    if errors:
        return HttpResponseBadRequest(errors.as_text(), content_type="text/plain; charset=utf-8")
    cells = ([format_datestamp(cell) if isinstance(cell, datetime) else cell for cell in row] for row in rows)
    return StreamingHttpResponse(
        csv_lines(header, cells),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )


def series(label: object, style: str, colour: str, points: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """`style` and `colour` are names that static/dashboard/charts.js knows."""
    data = [{"x": x.timestamp() if isinstance(x, datetime) else x, "y": y} for x, y in points]
    return {"label": str(label), "style": style, "colour": colour, "data": data}


def chart(x: str, y: str, *lines: dict[str, Any], **options: Any) -> str:
    """`x` and `y` are the axes' units: time, period, percent, number or name. Empty if there is nothing to draw."""
    drawn = [line for line in lines if line["data"]]
    spec = {"x": x, "y": y, "series": drawn, "timeZone": timezone.get_current_timezone_name(), **options}
    return json.dumps(spec) if drawn else ""
