"""The speed targets, each beside its peer in one run. `make bench` starts the peer's servers and runs this.

DATABASE_URL and SEARCH_URL name the peer's PostgreSQL and OpenSearch. SP Portal runs with its default settings.
"""

import argparse
import os
from functools import partial
from pathlib import Path

import django

from benchmarks import harvest, oai_serving, peer, searching
from benchmarks.corpus import read_fields
from benchmarks.providers import Workload, providers
from benchmarks.published import scratch_home, serving
from benchmarks.timing import Run

PARTS = ("one", "many", "large")
LARGE_REPOSITORIES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="records.jsonl.xz")
    parser.add_argument("--only", choices=PARTS, action="append", help="one repository, many slow ones, or a million")
    parser.add_argument("--limit", type=int, help="use only this many records of the corpus")
    parser.add_argument("--copies", type=int, default=10, help="how many times the corpus the large portal holds")
    parser.add_argument("--rounds", type=int, default=3, help="of each harvest; the median is reported")
    parser.add_argument("--home", type=Path, help="keep the large portal in this folder, or use the one that is there")
    options = parser.parse_args()
    parts, workload = options.only or PARTS, Workload(options.corpus, limit=options.limit)
    database_url, search_url = os.environ["DATABASE_URL"], os.environ["SEARCH_URL"]
    sickle = 0.0
    if "one" in parts:
        sickle = one_repository(workload, options.rounds, database_url, peer.Index(search_url, "peer-harvest"))
    if "many" in parts:
        many_repositories(workload._replace(repositories=100, delay=0.25), options.rounds)
    if "large" in parts:
        large = workload._replace(repositories=LARGE_REPOSITORIES, copies=options.copies)
        with scratch_home(options.home) as home:
            if not any(home.iterdir()):
                fill(large)
            large_portal(large, peer.Index(search_url, "peer-search"), sickle or sickle_rate(workload))


def report(work: str, ours: str, theirs: str, ratio: float, target: float) -> None:
    verdict = "met" if ratio >= target else "MISSED"
    print(
        f"{work}\n  ours {ours}\n  peer {theirs}\n  {ratio:.2f} times the peer; target {target:g}: {verdict}",
        flush=True,
    )


def rate(run: Run, records: int) -> str:
    memory = f", {run.megabytes:.0f} MB at most" if run.megabytes else ""
    return f"{records / run.seconds:,.0f} records/s ({run.seconds:.1f} s{memory})"


def compare(work: str, ours: Run, theirs: Run, records: int, target: float) -> None:
    report(work, rate(ours, records), rate(theirs, records), theirs.seconds / ours.seconds, target)


def one_repository(workload: Workload, rounds: int, database_url: str, index: peer.Index) -> float:
    """Returns the rate at which Sickle reads."""
    runs = []
    with providers(workload) as source:
        for _ in range(rounds):
            pipeline = Run(peer.harvest(source.urls, database_url, index))
            assert index.count() == source.records
            index.delete()  # or it would go on merging during our turn
            with scratch_home():
                runs.append([pipeline, harvest.iterate(source), harvest.first_harvest(source), harvest.sweep()])
    pipeline, sickle, first, sweep = (harvest.median(list(each)) for each in zip(*runs, strict=True))
    compare("First harvest until searchable; Sickle, PostgreSQL and OpenSearch", first, pipeline, source.records, 2)
    compare("Sweep of an unchanged repository; Sickle only iterating", sweep, sickle, source.records, 2)
    return source.records / sickle.seconds


def many_repositories(workload: Workload, rounds: int) -> None:
    runs = []
    with providers(workload) as source:
        for _ in range(rounds):
            with scratch_home():
                runs.append(harvest.first_harvest(source))
        ours, theirs = harvest.median(runs), harvest.iterate(source)  # it mostly waits, and so hardly varies
    compare("100 repositories that take 250 ms a page; Sickle, one after another", ours, theirs, source.records, 16)


def sickle_rate(workload: Workload) -> float:
    with providers(workload) as source:
        return source.records / harvest.iterate(source).seconds


def fill(workload: Workload) -> None:
    with providers(workload) as source:
        print(f"First harvest of {source.records:,}: {rate(harvest.first_harvest(source), source.records)}", flush=True)
        print(f"Their sweep: {rate(harvest.sweep(), source.records)}", flush=True)
    django.setup()
    from harvest.models import Repository

    Repository.objects.update(status=Repository.Status.PAUSED)  # their providers are gone


def large_portal(workload: Workload, index: peer.Index, sickle: float) -> None:
    os.environ["SP_PORTAL_API_RATE"] = str(10**9)
    django.setup()
    from harvest.models import Record
    from search.service import search
    from search.state import DEFAULT_SIZE, SearchState

    if index.count() != (records := Record.objects.live().count()):
        numbered = enumerate(read_fields(workload.corpus, workload.limit, workload.copies))
        index.load((each["id"], peer.document(str(n % workload.repositories), each)) for n, each in numbered)
    print(f"{records:,} records, {search(SearchState()).total:,} works")
    with serving() as (url, _):
        get = searching.getter(url)
        ways: dict[str, searching.Ask] = {
            "Search call with five facets": lambda q: search(SearchState(q=q)),
            "JSON reply": lambda q: get("/api/v1/search", q=q),
            "Results page, with seven facets": lambda q: get("/search", q=q),
        }
        times = searching.side_by_side(ways, partial(index.search, size=DEFAULT_SIZE))
        for (name, (ours, theirs)), target in zip(times.items(), (2, 1, 0.5), strict=True):
            report(f"{name}; OpenSearch's bare reply", str(ours), str(theirs), theirs.p95 / ours.p95, target)
        read = oai_serving.read_all(url)
    assert read.records == records
    served = f"{rate(Run(read.seconds), records)}; first pages {read.first_pages:.0f} ms, last {read.last_pages:.0f} ms"
    report(
        "Serving ListRecords; Sickle reading", served, f"{sickle:,.0f} records/s", records / read.seconds / sickle, 2
    )


if __name__ == "__main__":
    main()
