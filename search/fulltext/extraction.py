"""Has a file read in a process that can be killed. django-q2's workers cannot start `multiprocessing` children."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from harvest.oai.failures import Interrupted
from search.fulltext.problems import NoText

SECONDS = 60
MEMORY_BYTES = 1024 * 2**20
MOST_CHARACTERS = 500_000
# What Python needs to find its libraries. The rest of our environment holds passwords.
PASSED_ON = ("HOME", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")

# Harvests and readers need the other cores, and the memory.
_one_at_a_time = threading.Lock()


class Content(msgspec.Struct):
    text: str = ""
    problem: str = ""
    # Of a web page.
    base: str = ""
    metas: list[tuple[str, str]] = []
    links: list[dict[str, str]] = []
    anchors: list[str] = []
    has_login: bool = False


def extract(file: IO[bytes], kind: str, charset: str, stop: threading.Event) -> Content:
    """`kind` is pdf, html or plain."""
    arguments = map(
        str, [Path(__file__).with_name("reading.py"), kind, charset, MOST_CHARACTERS, MEMORY_BYTES, SECONDS]
    )
    descriptor = file.fileno()  # which moves a spooled file to disk
    file.flush()
    os.lseek(descriptor, 0, os.SEEK_SET)
    with (
        _one_at_a_time,
        subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdin=descriptor,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in PASSED_ON if name in os.environ},
        ) as process,
    ):
        try:
            output = _output(process, stop)
        finally:
            process.kill()
    if process.returncode:
        raise NoText(f"Reading the file crashed, or took more than the limit of {MEMORY_BYTES >> 20:,} MB of memory.")
    content = msgspec.json.decode(output, type=Content)
    if content.problem:
        raise NoText(f"The file cannot be read: {content.problem}")
    return content


def _output(process: "subprocess.Popen[bytes]", stop: threading.Event) -> bytes:
    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        if stop.is_set():
            raise Interrupted
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.2)[0]
    raise NoText(f"Reading the file took more than the limit of {SECONDS} seconds.", may_pass=True)
