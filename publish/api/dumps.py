"""All live records, or those of a repository or collection, as one compressed stream."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from harvest.export import record_json
from harvest.jobs.locks import Lock
from harvest.paging import pages
from harvest.tables import csv_lines
from publish.api import shapes
from publish.api.filters import chosen_records
from publish.api.limits import take_dump_slot
from publish.api.replies import ApiError
from publish.fields import PUBLIC_FIELDS

BATCH = 500
# A caller who stops reading gives up the slot.
STALL_SECONDS = 60
COLUMNS = [
    *("id", "work", "repository", "oai_identifier"),
    *(field.name for field in PUBLIC_FIELDS),
    *shapes.Provenance.__struct_fields__,
]

Records = Iterable[dict[str, Any]]


def json_lines(request: HttpRequest) -> HttpResponseBase:
    return _dump(request, "jsonl", lambda records: (msgspec.json.encode(record) + b"\n" for record in records))


def csv(request: HttpRequest) -> HttpResponseBase:
    return _dump(request, "csv", _csv)


def _csv(records: Records) -> Iterator[bytes]:
    yield "\ufeff".encode()  # or Excel takes UTF-8 for its local code page
    flat = (record | record["provenance"] for record in records)
    yield from map(str.encode, csv_lines(COLUMNS, ([_cell(record[name]) for name in COLUMNS] for record in flat)))


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        value = [f"{key}: {each}" for key, each in value.items()]
    return " | ".join(value) if isinstance(value, list) else value


def _dump(request: HttpRequest, extension: str, lines: Callable[[Records], Iterator[bytes]]) -> HttpResponseBase:
    records = chosen_records(request)
    scope = [request.GET[name] for name in ("repository", "collection") if request.GET.get(name)] or ["records"]
    name = f"{'-'.join(scope)}-{timezone.now():%Y-%m-%d}.{extension}.gz"
    headers = {"Content-Type": "application/gzip", "Content-Disposition": content_disposition_header(True, name)}
    if request.method == "HEAD":
        return StreamingHttpResponse([], headers=headers)
    if not (slot := take_dump_slot()):
        message = "Other dumps are being sent, and more would keep readers waiting. Try again shortly."
        raise ApiError(429, message, headers={"Retry-After": "30"})
    if socket := request.META.get("gunicorn.socket"):
        socket.settimeout(STALL_SECONDS)
    found = (record_json(record) for page in pages(records, BATCH, "place") for record in page)
    return StreamingHttpResponse(_Gzip(lines(found), slot), headers=headers)


class _Gzip:
    """Not a generator, whose clean-up would not run if the caller left before the first byte."""

    def __init__(self, lines: Iterator[bytes], slot: Lock) -> None:
        self.lines, self.slot = lines, slot

    def __iter__(self) -> Iterator[bytes]:
        compressor = zlib.compressobj(level=3, wbits=zlib.MAX_WBITS | 16)
        pending = bytearray()
        for line in self.lines:
            pending += line
            if len(pending) > 2**18:
                yield compressor.compress(pending)
                pending.clear()
        yield compressor.compress(pending) + compressor.flush()

    def close(self) -> None:
        self.slot.release()
