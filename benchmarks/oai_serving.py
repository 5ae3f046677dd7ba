"""Reads ListRecords from `serve`, first page to last."""

import re
import statistics
import time
from typing import NamedTuple

from benchmarks.searching import getter

TOKEN = re.compile(rb"<resumptionToken[^>]*>([^<]+)<")


class Reading(NamedTuple):
    records: int
    seconds: float
    first_pages: float  # the median of the first hundred, in milliseconds
    last_pages: float


def read_all(url: str) -> Reading:
    get, arguments = getter(url), {"metadataPrefix": "oai_dc"}
    for _ in range(10):  # until the worker has loaded its code
        get("/oai", verb="ListRecords", **arguments)
    records, times = 0, []
    while arguments:
        began = time.perf_counter()
        page = get("/oai", verb="ListRecords", **arguments)
        records += page.count(b"<record>")
        token = TOKEN.search(page[-1000:])
        arguments = {"resumptionToken": token[1].decode()} if token else {}
        times.append(time.perf_counter() - began)
    return Reading(records, sum(times), *(1000 * statistics.median(end) for end in (times[:100], times[-100:])))
