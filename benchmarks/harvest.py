"""Times the `harvest` command, start to exit, beside plain Sickle merely iterating over the same provider.

python -m benchmarks.harvest CORPUS                                  first harvest and sweep
python -m benchmarks.harvest CORPUS --copies 10                      the same at ten times the size
python -m benchmarks.harvest CORPUS --repositories 100 --delay 0.25  many slow repositories
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import psutil
from sickle import Sickle

from benchmarks.corpus import corpus_repositories
from benchmarks.published import MANAGE
from sp_portal.samples.server import Reply, Request, SampleServer

SEARCH = "from django.test import Client; print(Client(SERVER_NAME='localhost').get('/api/v1/search').text)"


class Run(NamedTuple):
    seconds: float
    megabytes: float = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="records.jsonl.xz")
    parser.add_argument("--repositories", type=int, default=1)
    parser.add_argument("--delay", type=float, default=0, help="seconds that each page takes")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--limit", type=int, help="use only this many records of the corpus")
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    options = parser.parse_args()

    runs: dict[str, list[Run]] = {"Sickle, iterating": [], "first harvest, until searchable": [], "unchanged sweep": []}
    with _providers(options) as (urls, records):
        for _ in range(options.rounds):
            for results, run in zip(runs.values(), [_sickle(urls, records), *_portal(urls, records)], strict=True):
                results.append(run)
    print(f"{records:,} records in {len(urls)} repositories, {options.delay} s a page")
    medians = [statistics.median(run.seconds for run in results) for results in runs.values()]
    for (name, results), seconds in zip(runs.items(), medians, strict=True):
        memory = max(run.megabytes for run in results)
        print(
            f"{name:32} {seconds:7.1f} s {records / seconds:8,.0f} records/s {medians[0] / seconds:6.2f} × Sickle",
            f"{memory:6.0f} MB at most" if memory else "",
        )


@contextmanager
def _providers(options: argparse.Namespace) -> Iterator[tuple[list[str], int]]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_provide, args=(options, theirs), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


def _provide(options: argparse.Namespace, pipe: Connection) -> None:
    repositories = corpus_repositories(options.corpus, options.repositories, options.limit, options.copies)
    with ExitStack() as stack:
        for repository in repositories:
            server = stack.enter_context(SampleServer(repository))

            def answer(request: Request, server: SampleServer = server) -> Reply:
                time.sleep(options.delay if request.arguments.get("verb") == "ListRecords" else 0)
                return server.answer_truly(request)

            server.answer = answer
        pipe.send(([each.base_url for each in repositories], sum(len(each.entries) for each in repositories)))
        pipe.poll(None)


def _sickle(urls: list[str], records: int) -> Run:
    began = time.perf_counter()
    count = sum(1 for url in urls for _ in Sickle(url).ListRecords(metadataPrefix="oai_dc"))
    assert count == records
    return Run(time.perf_counter() - began)


def _portal(urls: list[str], records: int) -> list[Run]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"SP_PORTAL_HOME": f"{folder}/home"}

        def output(*arguments: str) -> str:
            return subprocess.check_output([*MANAGE, *arguments], env=environment, text=True)

        Path(folder, "list.csv").write_text("\n".join(["base_url", *urls]))
        output("import_repositories", f"{folder}/list.csv")
        first = _timed(["harvest", "--all"], environment)
        assert json.loads(output("shell", "-v", "0", "-c", SEARCH))["total"] == records
        return [first, _timed(["harvest", "--all", "--full"], environment)]


def _timed(arguments: list[str], environment: dict[str, str]) -> Run:
    began, peak = time.perf_counter(), 0
    command = psutil.Popen([*MANAGE, *arguments], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            assert command.wait(0.25) == 0
            return Run(time.perf_counter() - began, peak / 1e6)
        with suppress(psutil.Error):
            # Resident and not backed by a file; what the two processes share is counted twice.
            sizes = [process.memory_info() for process in (command, *command.children())]
            peak = max(peak, sum(size.rss - getattr(size, "shared", 0) for size in sizes))


if __name__ == "__main__":
    main()
