"""ListRecords and ListIdentifiers.

A list follows the change log. A record that changes while it is read moves to its end, so
a harvester may meet a record twice but misses none.
"""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Sum

from harvest.models import LogHead, Record, Repository
from publish.oai import sets
from publish.oai.arguments import ProtocolError, period
from publish.oai.formats import Format, find_format
from publish.oai.items import Item, write_items
from publish.oai.rows import Condition, first_change, read_rows
from publish.oai.tokens import Place, bad_token, read_token

# DRIVER asks for 100 to 500 records a page.
PAGE_SIZE = 500
# A page of very large records ends early.
PAGE_BYTES = 8_000_000


def list_page(arguments: dict[str, str], site_url: str, prefix: str, page_size: int) -> list[bytes]:
    token = arguments.get("resumptionToken")
    place = read_token(token) if token else None
    format = find_format(place.prefix if place else arguments["metadataPrefix"], site_url)
    if format is None:
        raise bad_token() if place else no_format()
    place = place or _first_place(arguments)
    conditions = sets.candidates(place.set_spec)
    if conditions is None:
        raise _no_records("There is no such set.")
    if until := place.until:
        conditions.append(Condition("r.last_change < %s", [first_change(lambda moment: moment > until)[0]]))

    items = _items(place, conditions, prefix, format, arguments["verb"] == "ListIdentifiers", page_size + 1)
    page, length = [], 0
    for item in islice(items, page_size):
        page.append(item)
        if (length := length + len(item.xml)) > PAGE_BYTES:
            break
    if not page:
        # After a restore from a backup, "no records" would pass for the end of the list.
        if place.after > LogHead.current():
            raise bad_token()
        raise _no_records("No record matches.")
    xml, listed = [item.xml for item in page], place.cursor + len(page)
    if next(items, None):
        size = place.size if token else _size(arguments, format)
        size = size and max(size, listed + 1)
        following = Place(place.prefix, place.set_spec, place.until, page[-1].last_change, listed, size)
        return [*xml, _resumption_token(place.cursor, size, following.token)]
    return [*xml, _resumption_token(place.cursor, place.size, "")] if token else xml


def no_format() -> ProtocolError:
    return ProtocolError(
        "cannotDisseminateFormat", "That format is not on offer. ListMetadataFormats names those that are."
    )


def _no_records(message: str) -> ProtocolError:
    return ProtocolError("noRecordsMatch", message)


def _first_place(arguments: dict[str, str]) -> Place:
    first, last = period(arguments)
    after = 0
    if first:
        number, exists = first_change(lambda moment: moment >= first)
        if not exists:
            raise _no_records("Nothing has changed since then.")
        after = max(number - 1, 0)
    return Place(arguments["metadataPrefix"], arguments.get("set", ""), last, after, 0, None)


def _items(
    place: Place, conditions: list[Condition], prefix: str, format: Format, headers_only: bool, batch: int
) -> Iterator[Item]:
    after = place.after
    while rows := read_rows(format.original, [*conditions, Condition("r.last_change > %s", [after])], batch):
        for item in write_items(rows, prefix, format, headers_only):
            if place.set_spec not in sets.GUIDELINE_SETS or place.set_spec in item.set_specs:
                yield item
        if len(rows) < batch:
            return
        after = rows[-1].last_change


def _size(arguments: dict[str, str], format: Format) -> int | None:
    """Of a list that can be counted without reading it."""
    parent, _, slug = arguments.get("set", "repository").partition(":")
    if format.original or parent != "repository" or arguments.keys() & {"from", "until"}:
        return None
    repositories = Repository.objects.filter(slug=slug) if slug else Repository.objects.all()
    tombstones = Record.objects.filter(was_live=True).exclude(status=Record.Status.LIVE)
    if slug:
        tombstones = tombstones.filter(repository__slug=slug)
    return repositories.aggregate(live=Sum("record_count", default=0))["live"] + tombstones.count()


def _resumption_token(cursor: int, size: int | None, token: str) -> bytes:
    complete = f' completeListSize="{size}"' if size else ""
    return f'<resumptionToken{complete} cursor="{cursor}">{token}</resumptionToken>'.encode()
