"""Where this process runs. A host's name does not tell: containers and cloned machines may share one."""

import os
import socket
from pathlib import Path

from django.conf import settings
from xxhash import xxh3_64_hexdigest

_BOOT, _PROCESSES = Path("/proc/sys/kernel/random/boot_id"), Path("/proc/self/ns/pid")


def this_folder() -> str:
    """The same for all who have this data folder under one kernel, and so see each other's file locks."""
    kernel = _BOOT.read_text() if _BOOT.exists() else socket.gethostname()
    folder = settings.HOME.stat()
    return xxh3_64_hexdigest(f"{kernel} {folder.st_dev} {folder.st_ino}".encode())


def this_host() -> str:
    """The same only for those to whom a process id means the same process."""
    processes = os.readlink(_PROCESSES) if _PROCESSES.exists() else ""
    return f"{socket.gethostname()[:200]}/{xxh3_64_hexdigest(f'{this_folder()} {processes}'.encode())[:8]}"
