from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from lxml import etree

from community.arrivals import position_now
from community.interests import take_up
from community.models import Community, Interest, Reader
from community.tasks import tick
from harvest.models import Job
from search.indexer import catch_up
from search.models import Collection
from tests.factories import run_job
from tests.search.helpers import add

WORK = {"title": "Coral bleaching in the southern lagoon", "creators": ["Reef, Rita"], "year": 2020, "doi": "10.1234/a"}


def arrives(title, **fields):
    record = add(title, **fields)
    catch_up()
    return record


def make_reader(name="ada", *queries, frequency="daily", verified=True):
    user = User.objects.create_user(name, f"{name}@example.org")
    EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=verified)
    reader = Reader.of(user)
    reader.set_frequency(frequency, position_now())
    for q in queries:
        follow(reader, q)
    return reader


def follow(reader, q):
    return take_up(reader, Interest(name=q, parameters=f"q={q}"))


def make_community(*queries, slug="seas"):
    community = Community.objects.create(slug=slug, name=slug.title())
    community.collections.set(Collection.objects.create(slug=q, name=q.title(), query=q) for q in queries)
    return community


def make_due():
    Reader.objects.exclude(due_at=None).update(due_at=timezone.now())


def morning():
    """Everyone's next mailing time has come."""
    make_due()
    tick()
    for job in Job.objects.open().filter(kind="digests"):
        assert run_job(job).outcome == "complete"


def new_titles(client):
    return [hit.about.title for _, hits in client.get("/for-you/").context["sections"] for hit in hits]


def feed_titles(path):
    return etree.fromstring(Client().get(path).content).xpath("*[local-name()='entry']/*[local-name()='title']/text()")
