"""JSON replies, and the one shape of an error."""

from typing import Any, TypeVar

import msgspec
from django.forms import BaseForm
from django.http import HttpResponse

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


def valid(form: Form) -> Form:
    if not form.is_valid():
        problems = {name: list(map(str, messages)) for name, messages in form.errors.items()}
        message = " ".join(
            " ".join(messages if name == "__all__" else [f"{name}:", *messages]) for name, messages in problems.items()
        )
        problems.pop("__all__", None)
        raise ApiError(400, message, parameters=problems)
    return form
