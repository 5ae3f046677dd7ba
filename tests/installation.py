"""A whole installation in processes of its own, used as an operator would use it."""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import environ
import psutil
import psycopg2

from tests.servers import own_index

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]


def eventually(condition, seconds=90, pause=0.1):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "It never came true."
        time.sleep(pause)
    return result


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def connect(url, name=None):
    database = environ.Env.db_url_config(url)
    address = {name.lower(): database[name] for name in ("USER", "PASSWORD", "HOST", "PORT") if database[name]}
    return psycopg2.connect(dbname=name or database["NAME"], **address)


def postgres(*statements, url=None):
    with closing(connect(url or os.environ["DATABASE_URL"], "postgres")) as connection:
        connection.autocommit = True
        for statement in statements:
            connection.cursor().execute(statement)


@contextmanager
def installed(home, tablespace="", url=None):
    """On PostgreSQL, in a database of its own, if `url` or DATABASE_URL is set."""
    installation, name = Installation(home), f"portal_{uuid.uuid4().hex}"
    if url := url or os.environ.get("DATABASE_URL"):
        postgres(f"CREATE DATABASE {name}" + (f" TABLESPACE {tablespace}" if tablespace else ""), url=url)
        installation.environment["DATABASE_URL"] = re.sub(r"/[^/?]*(\?.*)?$", rf"/{name}\1", url)
    try:
        with own_index() as installation.environment["SEARCH_URL"]:
            try:
                yield installation
            finally:
                while processes := installation.processes():  # a starting server forks more meanwhile
                    kill(processes)
    finally:
        if url:
            postgres(f"DROP DATABASE {name} WITH (FORCE)", url=url)


class Installation:
    def __init__(self, home):
        self.home = home
        self.environment = os.environ | {"SP_PORTAL_HOME": str(home)}
        self.url = self.greeting = None

    def start(self, *arguments, **options):
        return psutil.Popen([*MANAGE, *arguments], env=self.environment, text=True, **options)

    def run(self, *arguments, check=True):
        done = subprocess.run([*MANAGE, *arguments], env=self.environment, text=True, capture_output=True, timeout=200)
        assert not check or done.returncode == 0, done.stderr
        return done

    def evaluate(self, code):
        """Runs `code` in the installation's shell, and returns what it prints, as JSON."""
        return json.loads(self.run("shell", "--verbosity", "0", "--command", code).stdout or "null")

    def serve(self, command="serve", *arguments, **options):
        log = self.home.parent / f"{uuid.uuid4().hex}.log"
        with log.open("w") as output:
            server = self.start(command, "--port", "0", *arguments, stdout=output, **options)
        self.url = eventually(lambda: re.search(r"http://[\d.:]+", log.read_text()))[0]
        assert self.get("/healthz") == "ok\n"
        self.greeting = log.read_text()
        return server

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != os.getpid() and process.environ().get("SP_PORTAL_HOME") == str(self.home):
                    found.append(process)
        return found

    def workers(self, role):
        query = f"Worker.objects.filter(role='{role}').values_list('pid', flat=True)"
        pids = self.evaluate(f"from harvest.models import Worker; print(list({query}))")
        return [process for process in self.processes() if process.pid in pids]

    def get(self, path):
        with urlopen(self.url + path, timeout=60) as reply:
            return reply.read().decode()

    def search(self, **parameters):
        return json.loads(self.get(f"/api/v1/search?{urlencode(parameters)}"))

    def exported(self):
        return [json.loads(line) for line in self.run("export_records").stdout.splitlines()]
