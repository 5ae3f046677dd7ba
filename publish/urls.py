from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import path, re_path
from django.utils.module_loading import import_string
from django.views.decorators.csrf import csrf_exempt


def _lazy(name: str) -> Callable[..., HttpResponseBase]:
    """Every command loads the URLs, and only the web server should pay for importing these views."""

    @csrf_exempt  # none of them changes anything, and harvesters may POST
    def view(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return import_string(name)(request, **kwargs)

    return view


app_name = "publish"
urlpatterns = [
    path("oai", _lazy("publish.oai.views.oai"), name="oai"),
    path("oai/", _lazy("publish.oai.views.oai")),
    path("oai/sp_record.xsd", _lazy("publish.oai.views.record_schema"), name="record-schema"),
    re_path(r"^api(?:/v1)?/?$", _lazy("publish.api.manual.manual")),
    path("api/v1/docs", _lazy("publish.api.manual.manual"), name="api-docs"),
    path("api/v1/openapi.json", _lazy("publish.api.manual.openapi"), name="openapi"),
    re_path(r"^api/v1/(?P<route>[\s\S]+)$", _lazy("publish.api.gate.enter"), name="api"),
]
