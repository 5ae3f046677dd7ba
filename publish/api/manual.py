"""The API's description, for programs and for people."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from publish.api.endpoints import ENDPOINTS
from publish.api.gate import CROSS_ORIGIN
from publish.api.openapi import ERRORS, document, parameters, path_of
from publish.api.replies import CODES, reply
from search.views.base import site_url


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return reply(document(site_url(request)), headers=CROSS_ORIGIN)


@require_safe
def manual(request: HttpRequest) -> HttpResponse:
    schemas = document(site_url(request))["components"]["schemas"]
    context = {
        "site_url": site_url(request),
        "endpoints": [
            {
                "id": endpoint.view.__name__,
                "path": path_of(endpoint),
                "summary": endpoint.summary,
                "parameters": [each for each in parameters(endpoint) if each["in"] == "query"],
                "body": endpoint.body and endpoint.body.__name__,
                "example": None if "<" in endpoint.route else path_of(endpoint) + endpoint.example,
            }
            for endpoint in ENDPOINTS
        ],
        "shapes": [
            {
                "name": name,
                "description": schema.get("description"),
                "fields": [(field, _type_name(each)) for field, each in schema["properties"].items()],
            }
            for name, schema in sorted(schemas.items())
        ],
        "errors": [(status, CODES[status], meaning) for status, meaning in ERRORS.items()],
        "limits": {"anonymous": settings.API_RATE, "token": settings.API_TOKEN_RATE, "dumps": settings.DUMPS_AT_ONCE},
    }
    return render(request, "publish/api.html", context)


def _type_name(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " | ".join(sorted(map(_type_name, schema["anyOf"]), key=lambda name: name == "null"))
    if "items" in schema:
        return f"[{_type_name(schema['items'])}]"
    if "additionalProperties" in schema:
        return f"{{name: {_type_name(schema['additionalProperties'])}}}"
    return schema["type"]
