"""What grouping costs a first harvest: the real command, run in turn with and without it.

    python -m benchmarks.grouping CORPUS
    python -m benchmarks.grouping CORPUS --editorials 50000    as many more records, all named "Editorial"

Exits with 1 if grouping takes more than a tenth of the harvest's CPU time.
"""

import argparse
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from io import StringIO
from os import times
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.corpus import corpus_repositories
from benchmarks.published import MANAGE, scratch_home
from sp_portal.samples.provider import dublin_core
from sp_portal.samples.server import SampleServer

LARGEST_SHARE = 0.1


def harvest(is_grouped: bool) -> tuple[float, float, float]:
    """In a new process. Returns the seconds on the clock, of CPU in all, and of CPU in grouping."""
    import django
    from django.core.management import call_command

    began = time.perf_counter()
    django.setup()
    from search import feed

    spent = multiprocessing.RawValue("d")  # the indexer is a fork of this process

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            start = time.thread_time()
            result = function(*arguments)
            spent.value += time.thread_time() - start
            return result

        return run

    feed.group = timed(feed.group) if is_grouped else lambda *arguments: None
    feed.affected = timed(feed.affected) if is_grouped else lambda *arguments: {}
    with redirect_stdout(StringIO()):
        call_command("harvest", "--all")
    return time.perf_counter() - began, sum(times()[:4]), spent.value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="records.jsonl.xz")
    parser.add_argument("--limit", type=int, help="use only this many records of the corpus")
    parser.add_argument("--editorials", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    options = parser.parse_args()
    [repository] = corpus_repositories(options.corpus, limit=options.limit)
    for number in range(options.editorials):
        xml = dublin_core(title="Editorial", creator="Editor, The", date=str(2020 + number % 5))
        repository.put(f"oai:editorials:{number}", xml)
    runs: dict[bool, list[tuple[float, float, float]]] = {True: [], False: []}
    with SampleServer(repository) as source:
        for is_grouped in (True, False) * options.rounds:
            with scratch_home(), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                subprocess.run([*MANAGE, "add_repository", source.url], check=True, stdout=subprocess.DEVNULL)
                runs[is_grouped].append(pool.submit(harvest, is_grouped).result())
    (clock, cpu, grouping), (bare_clock, bare_cpu, _) = (map(median, zip(*each, strict=True)) for each in runs.values())
    count = len(repository.entries)
    print(f"{count:,} records: {clock:.1f} s with grouping, {bare_clock:.1f} s without ({clock / bare_clock - 1:+.1%})")
    print(f"CPU: {cpu:.1f} s with, {bare_cpu:.1f} s without")
    print(f"grouping itself: {grouping / count * 1e6:.1f} µs a record, {grouping / cpu:.1%} of the harvest's CPU")
    sys.exit(grouping / cpu > LARGEST_SHARE)


if __name__ == "__main__":
    main()
