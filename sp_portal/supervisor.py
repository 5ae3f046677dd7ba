"""Keeps the parts of the portal running as child processes, and stops them together."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.process import BaseProcess

import psutil
from django.db import connections

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
SECONDS_TO_STOP = 15
LONGEST_RESTART_WAIT = 30

logger = logging.getLogger(__name__)


class Part:
    """A process and all its descendants, which share a process group."""

    def __init__(self, name: str, run: Callable[[], None]) -> None:
        self.name, self._run = name, run
        self.process: BaseProcess | None = None
        self._start_at = self._wait = 0.0

    def tend(self) -> None:
        now = time.monotonic()
        if self.process and not self.process.is_alive():
            self.send(signal.SIGKILL)
            # One that dies as it starts must not be restarted in a tight loop.
            self._wait = min(2 * self._wait + 0.5, LONGEST_RESTART_WAIT) if now - self._start_at < 10 else 0
            logger.error("The %s stopped (status %s) and is being restarted.", self.name, self.process.exitcode)
            self.process, self._start_at = None, now + self._wait
        if not self.process and now >= self._start_at:
            connections.close_all()  # they must not cross a fork
            self.process = multiprocessing.get_context("fork").Process(target=self._live, args=(os.getpid(),))
            self.process.start()
            self._start_at = now

    def send(self, number: int) -> None:
        if self.process and self.process.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    def has_ended(self) -> bool:
        return not self.process or not (self.process.is_alive() or _group(self.process.pid))

    def _live(self, supervisor: int) -> None:
        os.setpgid(0, 0)  # not a session of its own, in which Linux would ignore its niceness
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # under `stty tostop`, its first log entry would suspend it
        threading.Thread(target=_die_with, args=(supervisor,), daemon=True).start()
        self._run()


def supervise(runs: Mapping[str, Callable[[], None]]) -> None:
    """Returns after Ctrl-C or SIGTERM, once every part has stopped."""
    parts = [Part(name, run) for name, run in runs.items()]
    stops: list[int] = []
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: stops.append(number))
    try:
        while not stops:
            for part in parts:
                part.tend()
            time.sleep(0.2)
        for part in parts:
            part.send(signal.SIGTERM)
        give_up = time.monotonic() + SECONDS_TO_STOP
        while not all(part.has_ended() for part in parts) and time.monotonic() < give_up:
            time.sleep(0.05)
    finally:
        for part in parts:
            part.send(signal.SIGKILL)


def _die_with(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.2)
    os.killpg(0, signal.SIGKILL)  # safe at any moment, and frees the port and the locks for the next start


def _group(leader: int | None) -> list[int]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == leader and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                members.append(pid)
    return members
