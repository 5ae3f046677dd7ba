from collections.abc import Callable

from django.http import HttpResponseBase
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt

from harvest.lazy import lazy_view


def _lazy(name: str) -> Callable[..., HttpResponseBase]:
    return csrf_exempt(lazy_view(name))  # none of them changes anything, and harvesters may POST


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
