"""Searches as readers ask them: one to three words from the titles of random records, each asked once."""

import random
from collections.abc import Callable

import urllib3

from benchmarks.timing import Latency, seconds_of

QUERIES = 500
WARM_UP = 100
Ask = Callable[[str], object]


def queries(seed: int, count: int = QUERIES) -> list[str]:
    from harvest.models import LogHead, Record

    chance, last = random.Random(seed), LogHead.current()
    ids = [chance.randint(1, last) for _ in range(count)]
    titles = [(record.description.title or "").split() for record in Record.objects.filter(pk__in=ids)]
    pools = filter(None, ([word for word in title if len(word) > 3] for title in titles))
    return [" ".join(chance.sample(pool, min(len(pool), chance.choice([1, 2, 2, 3])))) for pool in pools]


def getter(url: str, headers: dict[str, str] | None = None) -> Callable[..., bytes]:
    """Over one kept-alive connection, with the client that the peer is asked with."""
    pool = urllib3.connection_from_url(url, timeout=600, headers={"User-Agent": "Mozilla/5.0", **(headers or {})})

    def get(path: str, **fields: str) -> bytes:
        reply = pool.request("GET", path, fields=fields, redirect=False)
        assert reply.status == 200, (path, reply.status)
        return reply.data

    return get


def side_by_side(ways: dict[str, Ask], peer: Ask) -> dict[str, tuple[Latency, Latency]]:
    """Each way gets queries of its own, each once, and the peer gets the same ones, in turn with it."""
    for q in queries(0, 4 * QUERIES):  # Java compiles its hot code only after thousands of calls
        peer(q)
    results = {}
    for seed, (name, ask) in enumerate(ways.items(), 1):
        asked = list(dict.fromkeys(q.lower() for q in queries(seed, QUERIES + WARM_UP)))
        for q in asked[-WARM_UP:]:
            ask(q)
        ours, theirs = zip(*((seconds_of(ask, q), seconds_of(peer, q)) for q in asked[:-WARM_UP]), strict=True)
        results[name] = Latency.of(list(ours)), Latency.of(list(theirs))
    return results
