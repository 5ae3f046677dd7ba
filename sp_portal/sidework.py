"""Work that a command does beside its own, in processes of their own."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from django.db import connections

Work = Callable[[threading.Event], object]


@contextmanager
def beside(*works: Work) -> Iterator[Sequence[BaseProcess]]:
    """Forks for each of `works`. When the block ends, its event is set and it is waited for.

    It must be safe to kill, as it is if the block fails or the command dies. No thread may have started yet.
    """
    connections.close_all()  # they must not cross a fork
    fork = multiprocessing.get_context("fork")
    has_ended = fork.RawValue("b", False)  # no lock that a killed process could take with it
    processes = [fork.Process(target=_work, args=(work, lambda: has_ended.value, os.getpid())) for work in works]
    for process in processes:
        process.start()
    try:
        yield processes
        has_ended.value = True
        for process in processes:
            process.join()
    finally:
        for process in processes:
            process.kill()
            process.join()


def _work(work: Work, has_ended: Callable[[], bool], command: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    event = threading.Event()

    def watch() -> None:
        while os.getppid() == command:
            if has_ended():
                event.set()
            time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    work(event)
    os._exit(0)
