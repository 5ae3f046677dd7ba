from collections import Counter
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from access_log.visits import add_visits
from community.models import Community, Interest, Reader, SavedRecord
from harvest.models import Absence, Delivery, Event, Job, Record, Removal, Repository, Retry, Subscription, Worker
from harvest.quality.models import RuleSet, Validation, ValueMapping
from harvest.quality.takedowns import take_down
from harvest.scheduling.windows import close_window
from harvest.templatetags.incidents import SHOWN
from publish.models import Token
from search.fulltext.models import Document, Switch
from search.indexer import catch_up
from search.models import Collection
from search.works.models import Decision
from sp_portal.accounts.models import Manager, Proposal
from tests.factories import make_record, make_repository
from tests.sp_portal.routes.conftest import mail, provider, world  # noqa: F401
from tests.sp_portal.routes.table import TABLE, Row

# The first that a row allows asks for it: these have the most on their pages.
ROLES = "reader", "manager", "curator", "admin"
MORE_ROWS = [
    Row(address, {"admin"}, set())
    for address in (
        *("/quality/records/?down=1", "/quality/values/?repository=sample", "/dashboard/?format=csv"),
        *("/dashboard/intervals/?format=csv", "/dashboard/repositories/sample/?format=csv"),
    )
]


def add_one_of_everything(world, number):  # noqa: F811
    """Both beside what the addresses name and inside it."""
    name, now = f"more-{number}", timezone.now()
    sample, other = Repository.objects.get(pk=world["repository"]), make_repository(name)
    user, reader = User.objects.create(username=name), Reader.objects.get(user=world["user"])
    user.groups.add(Group.objects.create(name=name))
    Manager.objects.create(user=user, repository=sample)
    Manager.objects.create(user=User.objects.get(username="manager"), repository=other)
    LogEntry.objects.create(user=user, action_flag=2, content_type_id=world["community_type"], object_id="1")
    Token.objects.create(name=name, digest=name)

    collection = Collection.objects.create(slug=name, name=name, query="reef")
    community = Community.objects.create(slug=name, name=name)
    for each in community, Community.objects.get(pk=world["community"]):
        each.collections.add(collection)
        each.curators.add(user)
    Interest.objects.create(reader=reader, name=name, parameters=f"q=reef&repository={name}")
    Interest.objects.create(reader=reader, name=name, parameters=f"q=fish&collection={name}")
    Interest.objects.create(reader=reader, community=community)
    Interest.objects.create(reader=Reader.of(user), community_id=world["community"])

    shown = Record.objects.get(public_id=world["record"])
    make_record(other, title=shown.description.title, creator=shown.description.creators, date="2020")  # a copy
    for repository in sample, other:
        store, mark = repository.primary_store, f"{repository.slug} {number}"
        record = make_record(
            repository,
            title=f"Reef fish of {mark}",
            creator=["Ng, Ada", mark],
            subject=["reefs", mark],
            type=f"Unheard {mark}",
            date=str(2000 + number),
            relation=f"Cites: doi:{shown.description.doi}",
        )
        take_down(make_record(repository, title=mark), "Court order")
        SavedRecord.objects.create(reader=reader, record=record)
        Decision.objects.create(record=record, is_split=True)
        Document.objects.create(record=record, switch=Switch.objects.get_or_create(repository=repository)[0])

        worker = Worker.objects.create(role="runner", host=name, pid=repository.pk)
        done = {"kind": "harvest", "repository": repository, "started_at": now, "finished_at": now}
        job = Job.objects.create(status="done", outcome="complete", **done)
        Job.objects.create(status="failed", outcome="incomplete", **done)
        Retry.objects.create(store=store, public_id=name, oai_identifier=name, tried_at=now)
        removal = Removal.objects.create(store=store, status=Removal.Status.HELD, decided_by=user)
        held = world["held"] if repository == sample else removal.pk
        Absence.objects.create(original=record.originals.get(), store=store, removal_id=held, cause="missing")
        event = Event.objects.create(
            kind=Event.Kind.FAILING, repository=repository, path="/", is_open=repository == other
        )
        subscription = Subscription.objects.create(user=user, repository=repository)
        Delivery.objects.create(event=event, subscription_id=world["subscription"])
        Delivery.objects.create(event_id=world["event"], subscription=subscription)

        RuleSet.objects.create(repository=repository)
        ValueMapping.objects.create(repository=repository, field="type", value=mark)
        validation = Validation.objects.create(
            repository=repository, base_url=repository.base_url, profile="openaire3", job=job, score=50, finished_at=now
        )
        proposer = reader.user if repository == sample else user
        Proposal.objects.create(user=proposer, base_url=f"{repository.base_url}/{name}", validation=validation)
    Job.objects.create(kind="harvest", repository=other, status="ongoing", worker=worker, started_at=now)
    add_visits(dict.fromkeys(Repository.objects.values_list("pk", flat=True), 100), now)
    close_window(now + timedelta(seconds=1))


def queries_by_address(world, clients):  # noqa: F811
    """Counted by the table that they read."""
    counts = {}
    for row in TABLE + MORE_ROWS:
        roles = ROLES[::-1] if row.address.startswith("/admin/") else ROLES[1:] if row.address == "/manage/" else ROLES
        if role := next((role for role in roles if role in row.get), None):
            with transaction.atomic():
                connection.queries_log.clear()
                with CaptureQueriesContext(connection) as queries:
                    response = clients[role].get(row.address.format(**world))
                    response.getvalue()
                transaction.set_rollback(True)
            assert response.status_code < 400, row.address
            counts[row.address] = Counter(query["sql"].partition(" FROM ")[2].partition(" ")[0] for query in queries)
    return counts


@pytest.mark.slow
@pytest.mark.usefixtures("mail", "provider")
def test_no_page_makes_more_queries_when_the_data_is_tripled(world):  # noqa: F811
    clients = {role: Client() for role in ROLES}
    for role, client in clients.items():
        client.force_login(User.objects.get(username=role))

    def after_adding(numbers):
        for number in numbers:
            add_one_of_everything(world, number)
        catch_up()
        return queries_by_address(world, clients)

    for number in range(SHOWN):  # past these, the banner counts the rest
        Event.objects.create(kind=Event.Kind.FAILING, repository=make_repository(f"down-{number}"), is_open=True)
    after_adding([0])  # fills the caches of the process
    few, many = after_adding([1]), after_adding(range(2, 6))
    grown = [
        f"{address}: {few[address].total()}, then {tables.total()}; more from {dict(tables - few[address])}"
        for address, tables in many.items()
        if tables.total() > few[address].total()
    ]
    assert not grown, "\n".join(grown)
