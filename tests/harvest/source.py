"""A provider on loopback that can be made to misbehave, and the portal's view of it."""

import itertools
import json
from base64 import urlsafe_b64decode
from datetime import UTC, datetime, timedelta

from harvest.forms import RepositoryForm
from harvest.harvesting.requests import request_harvest
from harvest.jobs.runner import run_until_closed
from harvest.models import Job, Repository
from sp_portal.samples.provider import dublin_core
from sp_portal.samples.server import Reply

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def name(number):
    return f"oai:test:{number}"


def offset(request):
    token = request.arguments.get("resumptionToken")
    return json.loads(urlsafe_b64decode(token))[0] if token else 0


def is_list(request):
    return request.arguments.get("verb") in ("ListRecords", "ListIdentifiers")


def run_open_jobs():
    return run_until_closed(list(Job.objects.open()))


class Source:
    def __init__(self, server, slug="test"):
        self.server, self.provider, self.slug = server, server.repository, slug
        self.requests = []
        self.heal()

    def fill(self, count, **options):
        """Records an hour apart, all older than any overlap."""
        for number in range(count):
            self.put(number, at=LONG_AGO + timedelta(hours=number), **options)
        return self

    def put(self, number, title=None, **options):
        self.provider.put(name(number), dublin_core(title=title or f"Title {number}"), **options)

    def misbehave(self, fault):
        """`fault(request, true_body)` returns a Reply, other bytes, or None to tell the truth."""

        def answer(request):
            self.requests.append(request)
            body = self.provider.respond(request.arguments)
            reply = fault(request, body)
            return reply if isinstance(reply, Reply) else Reply(body if reply is None else reply)

        self.server.answer = answer

    def fail(self, times, reply, when=is_list):
        count = itertools.count()
        self.misbehave(lambda request, body: reply if when(request) and next(count) < times else None)

    def rewrite(self, old, new):
        self.misbehave(lambda request, body: body.replace(old, new))

    def heal(self):
        self.misbehave(lambda request, body: None)

    def error(self, code):
        return self.provider.envelope(f'<error code="{code}"/>'.encode())

    def asked(self, verb):
        return [request.arguments for request in self.requests if request.arguments.get("verb") == verb]

    def register(self, **values):
        form = RepositoryForm.of({"base_url": self.server.url, "slug": self.slug} | values)
        assert form.is_valid(), form.problems()
        return form.save()

    def change(self, **values):
        form = RepositoryForm.of(values, self.repository)
        assert form.is_valid(), form.problems()
        return form.save()

    @property
    def repository(self):
        return Repository.objects.filter(slug=self.slug).first() or self.register()

    def harvest(self, sweep=False):
        repository = self.repository
        self.requests.clear()
        return run_until_closed([request_harvest(repository, sweep)])[0]

    def sweep(self):
        return self.harvest(sweep=True)

    @property
    def watermarks(self):
        return self.repository.primary_store.watermarks

    @property
    def held(self):
        return {record.oai_identifier: record.description.title for record in self.repository.records.live()}

    @property
    def offered(self):
        return {
            identifier: entry.metadata["oai_dc"].split(b"title>")[1].removesuffix(b"</dc:").decode()
            for identifier, entry in self.provider.entries.items()
            if entry.metadata
        }

    def assert_mirrored(self, job):
        assert (job.outcome, job.problem) == ("complete", "")
        assert self.held == self.offered
        assert self.repository.record_count == len(self.offered)
