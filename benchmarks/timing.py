"""Stopwatches for commands and requests."""

import re
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple, TypeVar

import psutil

from benchmarks.published import MANAGE

T = TypeVar("T")


class Run(NamedTuple):
    seconds: float
    megabytes: float = 0


class Latency(NamedTuple):
    """In milliseconds."""

    median: float
    p95: float

    @classmethod
    def of(cls, seconds: list[float]) -> "Latency":
        cuts = quantiles(seconds, n=20, method="inclusive")
        return cls(1000 * cuts[9], 1000 * cuts[18])

    def __str__(self) -> str:
        return f"median {self.median:7.1f} ms   p95 {self.p95:7.1f} ms"


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def latency(ask: Callable[[T], object], questions: Iterable[T]) -> Latency:
    return Latency.of([seconds_of(ask, question) for question in questions])


def private_megabytes(process: psutil.Process) -> float:
    """Resident and not backed by a file. What forked processes share is counted for each."""
    sizes = []
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            sizes.append(each.memory_info())
    return sum(size.rss - size.shared for size in sizes) / 1e6


def portal_megabytes(server: psutil.Process) -> float:
    """The same, with what they share counted once. It takes too long to ask this of a command that is being timed."""
    kilobytes = 0
    for each in (server, *server.children(recursive=True)):
        with suppress(OSError):
            sizes = Path(f"/proc/{each.pid}/smaps_rollup").read_text()
            kilobytes += sum(map(int, re.findall(r"Pss_Anon:\s+(\d+)", sizes)))
    return kilobytes * 1024 / 1e6


def command(*arguments: str, statuses: tuple[int, ...] = (0,)) -> Run:
    """Start to exit."""
    began, peak = time.perf_counter(), 0.0
    process = psutil.Popen([*MANAGE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            assert process.wait(0.5) in statuses, arguments
            return Run(time.perf_counter() - began, peak)
        with suppress(psutil.Error):
            peak = max(peak, private_megabytes(process))
