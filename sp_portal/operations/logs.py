"""Log lines that hold no secret, and nothing that a reader sent."""

import json
import logging
import re
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from sp_portal.operations.masking import masked

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)
# Their messages quote paths, which may hold tokens, and headers.
_QUOTING_LOGGERS = ("django.request", "django.security", "gunicorn.error")
_IN_ADDRESSES = re.compile(r"(?<=://)[^/\s@]*:[^/\s@]*(?=@)")


class RequestMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        before = _request.set(request)
        try:
            return self.get_response(request)
        finally:
            _request.reset(before)


def route_of(request: HttpRequest) -> str:
    """The pattern, such as /records/<id>, and so none of the reader's own words."""
    return _spelled(request.resolver_match.route) if request.resolver_match else "other"


@cache
def _spelled(route: str) -> str:
    return "/" + re.sub(r"\(\?P(<\w+>)[^)]*\)|[$^\\]", r"\1", route)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        line = "{time} {level} {logger}: {message}".format_map(entry)
        line += "".join(f" {name}={entry[name]}" for name in ("route", "status") if name in entry)
        return f"{line}\n{entry['exception']}" if "exception" in entry else line


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record))


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    request = getattr(record, "request", None) or _request.get()
    quotes = record.name.startswith(_QUOTING_LOGGERS) and bool(request or "request" in str(record.msg).lower())
    entry: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
        "process": record.process,
        "message": _masked(_unquoted(record) if quotes else record.getMessage()),
    }
    if isinstance(request, HttpRequest):
        entry["route"] = route_of(request)
    if status := getattr(record, "status_code", None):
        entry["status"] = status
    if record.exc_info and (error := record.exc_info[1]):
        is_private = (quotes or request) and not settings.DEBUG
        entry["exception"] = _masked(_without_messages(error) if is_private else _in_full(error))
    return entry


def _unquoted(record: logging.LogRecord) -> str:
    if record.name == "django.security.DisallowedHost":
        return "A request was for another host than that of SP_PORTAL_URL."
    return "A request was refused." if record.name.startswith("django.security") else "A request failed."


def _in_full(error: BaseException) -> str:
    return "".join(traceback.format_exception(error)).rstrip()


def _without_messages(error: BaseException) -> str:
    """An exception's message often quotes the value at fault, which here may be a query."""
    lines, seen = [], set()
    link: BaseException | None = error
    while link and id(link) not in seen:
        seen.add(id(link))
        lines.append("".join([*traceback.format_tb(link.__traceback__), type(link).__qualname__]))
        link = link.__cause__ or link.__context__
    return "Traceback (most recent call last):\n" + "\nIt followed from:\n".join(lines)


def _masked(text: str) -> str:
    return masked(_IN_ADDRESSES.sub("***", text), settings.SECRET_KEY)
