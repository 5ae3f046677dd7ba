"""How long a search takes: the search call, the JSON reply and the results page.

    python -m benchmarks.searching CORPUS [--copies 10] [--limit N]

The queries are one to three words from the titles of random records, and each is asked once.
"""

import argparse
import os
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import quantiles

import django
import requests

from benchmarks.corpus import corpus_repositories
from benchmarks.published import MANAGE, scratch_home, serving
from sp_portal.samples.server import SampleServer

QUERIES = 500


def queries(seed: int) -> list[str]:
    from harvest.models import LogHead, Record

    chance = random.Random(seed)
    ids = [chance.randint(1, LogHead.current()) for _ in range(QUERIES)]
    titles = [(record.description.title or "").split() for record in Record.objects.filter(pk__in=ids)]
    pools = filter(None, ([word for word in title if len(word) > 3] for title in titles))
    return [" ".join(chance.sample(pool, min(len(pool), chance.choice([1, 2, 2, 3])))) for pool in pools]


def report(name: str, ask: Callable[[str], object], seed: int) -> None:
    for q in queries(0)[:50]:  # loads code and templates
        ask(q)
    times = []
    for q in queries(seed):
        began = time.perf_counter()
        ask(q)
        times.append(1000 * (time.perf_counter() - began))
    cuts = quantiles(times, n=20)
    print(f"{name:<32} median {cuts[9]:6.1f} ms   p95 {cuts[18]:6.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    with scratch_home():
        os.environ["SP_PORTAL_API_RATE"] = str(10**9)
        for repository in corpus_repositories(arguments.corpus, 5, arguments.limit, arguments.copies):
            with SampleServer(repository) as source:
                slug = repository.name.lower().replace(" ", "-")
                for command in (["add_repository", source.url, "--slug", slug], ["harvest", slug]):
                    subprocess.run([*MANAGE, *command], check=True, stdout=subprocess.DEVNULL)
        django.setup()
        from search.fields import FACETS
        from search.service import search
        from search.state import SearchState

        print(f"{search(SearchState()).total:,} records")
        report("search call, five facets", lambda q: search(SearchState(q=q)), 1)
        report("with subject and creator", lambda q: search(SearchState(q=q), list(FACETS)), 2)
        with serving() as (url, _), requests.Session() as session:
            report("JSON reply", lambda q: session.get(f"{url}/api/v1/search", params={"q": q}).raise_for_status(), 3)
            report("results page", lambda q: session.get(f"{url}/search", params={"q": q}).raise_for_status(), 4)


if __name__ == "__main__":
    main()
