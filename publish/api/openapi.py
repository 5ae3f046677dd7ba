"""The OpenAPI 3.1 document, made from the forms that check requests and the shapes of the replies."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from publish.api import shapes
from publish.api.endpoints import ENDPOINTS, Endpoint

ERRORS = {
    400: _("A parameter is wrong."),
    401: _("The token is unknown."),
    404: _("There is no such thing."),
    410: _("The record has been removed."),
    429: _("A limit was passed. Retry-After says how many seconds to wait."),
    503: _("The search index is not ready. Retry-After says how many seconds to wait."),
}
# The search form also serves the portal's pages, which have more fields and need no such help.
SEARCH_HELP = {
    "q": _("The query, as in the search box. An empty one matches everything."),
    "repository": _("A repository's slug."),
    "language": _("An ISO 639-3 code, such as eng."),
    "type": _("COAR's English label, such as journal article."),
    "year": _("A year or a range, such as 2020 or 2010..2020."),
    "access": _("open, embargoed, restricted or closed."),
    "subject": _("A subject, as records spell it."),
    "creator": _("A creator, as records spell it."),
    "collection": _("A collection's slug."),
    "sort": _("The order of the results."),
    "size": _("Results on a page."),
    "page": _("Counted from 1. Pages reach the first 10,000 results; a cursor reaches all."),
}
_PATH_PARAMETER = re.compile(r"<slug:(\w+)>")


def document(site_url: str) -> dict[str, Any]:
    bodies = [shapes.Error, *(endpoint.body for endpoint in ENDPOINTS if endpoint.body)]
    references, schemas = msgspec.json.schema_components(bodies, ref_template="#/components/schemas/{name}")
    content = {body: {"application/json": {"schema": ref}} for body, ref in zip(bodies, references, strict=True)}
    content[None] = {"application/gzip": {}}
    return {
        "openapi": "3.1.0",
        "info": {"title": f"{settings.SITE_NAME} API", "version": "1"},
        "servers": [{"url": site_url}],
        "paths": {path_of(endpoint): {"get": _operation(endpoint, content)} for endpoint in ENDPOINTS},
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
    }


def path_of(endpoint: Endpoint) -> str:
    return "/api/v1/" + _PATH_PARAMETER.sub(r"{\1}", endpoint.route)


def _operation(endpoint: Endpoint, content: dict[Any, Any]) -> dict[str, Any]:
    errors = {
        str(status): {"description": str(ERRORS[status]), "content": content[shapes.Error]}
        for status in sorted([400, 401, 429, *endpoint.errors])
    }
    return {
        "operationId": endpoint.view.__name__,
        "summary": str(endpoint.summary),
        "parameters": list(parameters(endpoint)),
        "responses": {"200": {"description": "OK", "content": content[endpoint.body]}, **errors},
    }


def parameters(endpoint: Endpoint) -> Iterator[dict[str, Any]]:
    for name in _PATH_PARAMETER.findall(endpoint.route):
        yield {
            "name": name,
            "in": "path",
            "required": True,
            "schema": {"type": "string", "pattern": "^[-a-zA-Z0-9_]+$"},
        }
    for form_class in endpoint.forms:
        form = form_class()
        for name, field in getattr(form, "form", form).fields.items():  # a FilterSet holds its form
            if description := field.help_text or SEARCH_HELP.get(name):
                yield {"name": name, "in": "query", "description": str(description), "schema": _schema(field)}


def _schema(field: forms.Field) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "string", "maxLength": getattr(field, "max_length", None)}
    if isinstance(field.widget, forms.MultipleHiddenInput):
        return {"type": "array", "items": {"type": "string"}}
    if isinstance(field, forms.IntegerField):
        schema = {"type": "integer", "minimum": field.min_value, "maximum": field.max_value}
    elif type(field) is forms.ChoiceField:
        schema["enum"] = [value for value, _label in field.choices if value]  # type: ignore[misc, union-attr]
    return {key: value for key, value in (schema | {"default": field.initial}).items() if value is not None}
