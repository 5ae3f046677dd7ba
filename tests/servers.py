"""Servers that a test has to itself, and so may stop, start or fill."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import urllib3

CI = Path(__file__).parent.parent / ".ci"
HAS_OPENSEARCH = bool(os.environ.get("OPENSEARCH_HOME") or shutil.which("opensearch"))


class Server(NamedTuple):
    url: str
    control: Path

    def stop(self):
        """Without warning, as in a crash."""
        subprocess.run([self.control / "stop"], check=True)

    def start(self):
        subprocess.run([self.control / "start"], check=True)


@contextmanager
def _own(script, url, control, **environment):
    command = [CI / script, "sh", "-c", f'echo "${url}"; echo "${control}"; cat']
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment | os.environ, text=True, **pipes) as process:
        address, folder = (process.stdout.readline().strip() for _ in range(2))
        assert address, f"{script} did not start its server."
        yield Server(address, Path(folder))


def own_postgres():
    return _own("with-postgres", "DATABASE_URL", "POSTGRES_CONTROL")


def own_opensearch():
    quick_to_start = "-XX:TieredStopAtLevel=1"
    return _own("with-opensearch", "SEARCH_URL", "OPENSEARCH_CONTROL", OPENSEARCH_JAVA_OPTS=quick_to_start)


@contextmanager
def own_index():
    """A SEARCH_URL with an index name of its own, or "" if the tests run on the embedded engine."""
    if not (url := os.environ.get("SEARCH_URL")):
        yield ""
        return
    name = f"{url}/test-{uuid.uuid4().hex}"
    try:
        yield name
    finally:
        urllib3.request("DELETE", f"{name}.*", timeout=60)
