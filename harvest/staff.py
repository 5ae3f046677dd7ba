"""Pages in the admin's frame that belong to no model."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from harvest.lazy import lazy_view


def staff_view(name: str) -> Callable[..., HttpResponse]:
    return admin.site.admin_view(lazy_view(name))


def staff_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    return TemplateResponse(request, template, admin.site.each_context(request) | context)
