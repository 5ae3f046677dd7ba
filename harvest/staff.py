"""Staff's pages and downloads that belong to no model."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.template.response import TemplateResponse

from harvest.lazy import lazy_view


def staff_view(name: str) -> Callable[..., HttpResponse]:
    return admin.site.admin_view(lazy_view(name))


def staff_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    return TemplateResponse(request, template, admin.site.each_context(request) | context)


def csv_download(name: str, lines: Iterable[str]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        chain(["\ufeff"], lines),  # with the mark, spreadsheets read it as UTF-8
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )
