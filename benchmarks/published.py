"""A portal in a scratch folder, filled with a corpus and served as in production."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks.corpus import corpus_repositories
from sp_portal.samples.server import SampleServer

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]


@contextmanager
def scratch_home(kept: Path | None = None) -> Iterator[Path]:
    """Commands, and Django in this process, use a new installation with default settings, or the one `kept`."""
    with TemporaryDirectory(prefix="sp-portal-benchmark-") as scratch:
        (home := kept or Path(scratch)).mkdir(exist_ok=True)
        for name in [name for name in os.environ if name.startswith(("SP_PORTAL_", "DATABASE_URL", "SEARCH_URL"))]:
            del os.environ[name]
        os.environ |= {"SP_PORTAL_HOME": str(home), "DJANGO_SETTINGS_MODULE": "sp_portal.settings"}
        yield home


@contextmanager
def harvested(corpus: Path, limit: int | None = None) -> Iterator[SampleServer]:
    """Harvests the corpus as the repository `corpus`, and yields the provider that it came from."""
    with SampleServer(corpus_repositories(corpus, limit=limit)[0]) as source:
        for command in (["add_repository", source.url, "--slug", "corpus"], ["harvest", "corpus"]):
            if (result := subprocess.run([*MANAGE, *command], capture_output=True, text=True)).returncode:
                sys.exit(result.stderr)
        yield source


@contextmanager
def serving() -> Iterator[tuple[str, int]]:
    """Runs `serve`, and yields its address and process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([*MANAGE, "serve", "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(url):
                if server.poll() is not None:
                    sys.exit("serve did not start.")
                time.sleep(0.2)
            yield url, server.pid
        finally:
            server.terminate()


def _answers(url: str) -> bool:
    try:
        return requests.get(f"{url}/healthz", timeout=60).ok
    except requests.ConnectionError:
        return False
