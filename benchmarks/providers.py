"""The corpus, served over OAI-PMH on loopback by a process of its own."""

import multiprocessing
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import corpus_repositories
from sp_portal.samples.server import Reply, Request, SampleServer


class Workload(NamedTuple):
    corpus: Path
    repositories: int = 1
    limit: int | None = None
    copies: int = 1
    first_copy: int = 0  # any but 0 leaves out the corpus itself, and gives other works
    delay: float = 0  # seconds that each page of records takes


class Providers(NamedTuple):
    urls: list[str]
    records: int


@contextmanager
def providers(workload: Workload) -> Iterator[Providers]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_provide, args=(workload, theirs), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


def _provide(workload: Workload, pipe: Connection) -> None:
    repositories = corpus_repositories(*workload[:5])
    for server in map(SampleServer, repositories):
        server.answer = partial(_answer, server, workload.delay)
        # It is killed, so it need not wake up to ask whether to stop.
        threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
    pipe.send(Providers([each.base_url for each in repositories], sum(len(each.entries) for each in repositories)))
    pipe.poll(None)


def _answer(server: SampleServer, delay: float, request: Request) -> Reply:
    time.sleep(delay if request.arguments.get("verb") == "ListRecords" else 0)
    return server.answer_truly(request)
