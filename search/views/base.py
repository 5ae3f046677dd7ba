"""What the portal's views share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from search.forms import SearchForm
from search.service import IndexUnavailable
from search.state import SearchState


class Refused(Exception):
    """A request past a limit. Its arguments are messages for the reader."""


def page(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    return require_safe(explained(view))


def explained(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def answer(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except Refused as refusal:
            return notice(request, 400, _("This search cannot be run"), *refusal.args)
        except IndexUnavailable as error:
            response = notice(request, 503, _("Search is not available just now"), str(error))
            response["Retry-After"] = "10"
            return response

    return answer


def notice(request: HttpRequest, status: int, heading: str, *lines: str) -> HttpResponse:
    context = {"heading": heading, "lines": lines, "q": request.GET.get("q", "")}
    return render(request, "search/notice.html", context, status=status)


def state_of(request: HttpRequest, **fixed: str) -> SearchState:
    parameters = request.GET.copy()
    for name, value in fixed.items():
        parameters[name] = value
    form = SearchForm(parameters)
    if not form.is_valid():
        labels = {name: f"{field.label}: " for name, field in form.fields.items() if field.label}
        raise Refused(*(f"{labels.get(name, '')}{line}" for name, lines in form.errors.items() for line in lines))
    return form.state()


def site_url(request: HttpRequest) -> str:
    return settings.SITE_URL or f"{request.scheme}://{request.get_host()}"
