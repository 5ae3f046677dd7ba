import time

import msgspec
import pytest
from django.utils import timezone

from harvest.models import Job
from search.fulltext import extraction, fetching, finding, reading, tasks
from search.fulltext.models import Document, Switch
from search.fulltext.problems import NoText
from search.indexer import catch_up
from sp_portal.samples.pdf import pdf
from sp_portal.samples.server import Reply
from tests.factories import make_repository, run_job
from tests.search.helpers import add


class Site:
    """A repository's web site on loopback, with full text switched on."""

    def __init__(self, server, slug="site"):
        self.server, self.requests, self.times = server, [], []
        self.repository = make_repository(slug, base_url=server.url, is_private=True)
        self.switch = Switch.objects.create(repository=self.repository)
        self.answer("/robots.txt", 404)
        server.answer = self._answer

    def _answer(self, request):
        self.requests.append(request)
        self.times.append(time.monotonic())
        return self.server.answer_truly(request)

    @property
    def asked(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def answer(self, path, status, body=b"", **headers):
        self.server.files[path] = Reply(body, status, headers)
        return self.server.url.removesuffix("/oai") + path

    def pdf(self, text="All about axolotls.", path="/paper.pdf", **headers):
        return self.server.publish(path, pdf("A paper", text), "application/pdf", **headers)

    def page(self, html, path="/item/1", **headers):
        return self.server.publish(path, html, "text/html", **headers)

    def robots(self, rules):
        self.server.publish("/robots.txt", rules, "text/plain")

    def add(self, *documents, title="Salamanders", key=None, **fields):
        fields = {"access": "open", "documents": list(documents), "url": next(iter(documents), None)} | fields
        return add(title, self.repository.slug, key, **fields)

    def fetch(self):
        tasks.tick()
        for job in Job.objects.open().filter(kind__startswith="fulltext"):
            run_job(job)

    def index(self):
        self.fetch()
        catch_up()

    def outcome(self, *documents, **fields):
        record = self.add(*documents, **fields)
        self.fetch()
        return Document.objects.get(record=record)

    def fetch_again(self):
        Document.objects.update(due_at=timezone.now())
        self.index()


def _read_here(file, kind, charset, stop):
    file.seek(0)
    try:
        return msgspec.convert(reading.read(file.read(), kind, charset, 10**6), extraction.Content)
    except Exception as error:
        raise NoText(f"The file cannot be read: {error}") from None


@pytest.fixture
def site(server, db, monkeypatch):
    """Files are read in this process, which is quicker; test_extraction.py covers the other process."""
    monkeypatch.setattr(fetching, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(finding, "extract", _read_here)
    return Site(server)
