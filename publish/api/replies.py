"""JSON replies, their links, and the one shape of an error."""

from typing import Any, TypeVar, cast

import msgspec
from django.forms import BaseForm, MultipleHiddenInput
from django.http import HttpRequest, HttpResponse, QueryDict

from search.views.base import site_url

Form = TypeVar("Form", bound=BaseForm)
CODES = {
    400: "bad_request",
    401: "bad_token",
    404: "not_found",
    405: "method_not_allowed",
    410: "gone",
    429: "too_many_requests",
    500: "server_error",
    503: "unavailable",
}


class ApiError(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        *,
        parameters: dict[str, list[str]] | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        error = {"status": status, "code": CODES[status], "message": message, "parameters": parameters or {}}
        self.response = reply({"error": error}, status, headers)


def reply(body: Any, status: int = 200, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(body), "application/json", status, headers=headers)


def refusal(parameter: str, problem: str) -> ApiError:
    return ApiError(400, f"{parameter}: {problem}", parameters={parameter: [problem]})


def valid(form: Form) -> Form:
    for name, values in cast(QueryDict, form.data).lists():
        field = form.fields.get(name)
        # Django would take the last, and a dump of two repositories would silently hold one.
        if field and len(set(values)) > 1 and not isinstance(field.widget, MultipleHiddenInput):
            raise refusal(name, "Give it only once.")
    if not form.is_valid():
        problems = {name: list(map(str, messages)) for name, messages in form.errors.items()}
        message = " ".join(
            " ".join(messages if name == "__all__" else [f"{name}:", *messages]) for name, messages in problems.items()
        )
        problems.pop("__all__", None)
        raise ApiError(400, message, parameters=problems)
    return form


def link(request: HttpRequest, **changes: int) -> str:
    """This request's URL with other values for some parameters."""
    query = request.GET.copy()
    for name, value in changes.items():
        query[name] = str(value)
    return f"{site_url(request)}{request.path}?{query.urlencode()}"
