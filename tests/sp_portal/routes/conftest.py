import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.utils import timezone

from community.models import Community, Interest, Reader, SavedRecord
from harvest.models import Event, Job, Removal, Retry, Subscription, Worker
from harvest.quality.models import Validation, ValueMapping
from harvest.scheduling import plans
from publish.models import Identity, Token
from search.fulltext.models import Document, Switch
from search.indexer import catch_up
from search.models import Collection
from search.works.models import Decision
from sp_portal.accounts.models import Proposal
from sp_portal.accounts.roles import Rank
from tests.factories import make_record, make_repository, store_xml
from tests.harvest.metadata.records import MODS
from tests.sp_portal.accounts.conftest import mail, provider  # noqa: F401
from tests.sp_portal.accounts.people import make_user

# Every field of the record holds this word, and no request does, so none can echo it.
MARK = "quokka"


@pytest.fixture
def world(transactional_db, client, server, settings, tmp_path):
    """A user for each role, and what the addresses of the table name."""
    settings.SITE_LOGO = str(logo := tmp_path / "logo.svg")
    logo.write_text("<svg/>")
    repository, paused = make_repository(), make_repository("other", status="paused")
    plans.add_missing()
    for name in "admin", "operator", "staff":
        make_user(name, Rank(name))
    make_user("manager", manages=repository)
    make_user("neighbour", manages=paused)
    user, reader = make_user("reader"), Reader.of(User.objects.get(username="reader"))
    reader.renew_feed()
    interest = Interest.objects.create(reader=reader, name="Reefs", parameters="q=reef")
    collection = Collection.objects.create(slug="reefs", name="Reefs", query="reef")
    community = Community.objects.create(slug="divers", name="Divers")
    community.collections.add(collection)
    community.curators.add(make_user("curator"))
    similar, record = _records(repository)
    SavedRecord.objects.create(reader=reader, record=record)
    catch_up()
    client.get("/oai?verb=Identify")

    store, proposed = repository.primary_store, Validation.objects.create(base_url=server.url, profile="openaire3")
    rows = {
        "user": user,
        "repository": repository,
        "paused": paused,
        "interest": interest,
        "collection": collection,
        "community": community,
        "validation": Validation.objects.create(repository=repository, profile="openaire3"),
        "proposal_validation": proposed,
        "proposal": Proposal.objects.create(user=user, base_url=server.url, validation=proposed),
        "mapping": ValueMapping.objects.create(field="type", value="x"),
        "job": Job.objects.create(kind="harvest", repository=paused),
        "failed_job": Job.objects.create(kind="harvest", repository=repository, status="failed"),
        "worker": Worker.objects.create(role="runner", host="tests", pid=1),
        "retry": Retry.objects.create(store=store, oai_identifier="oai:sample:9", tried_at=timezone.now()),
        "event": Event.objects.create(kind="repository.added", repository=repository, path="/"),
        "held": Removal.objects.create(store=store, status=Removal.Status.HELD),
        "removal": Removal.objects.create(store=store, status=Removal.Status.APPLIED),
        "subscription": Subscription.objects.get(),
        "document": Document.objects.create(record=similar, switch=Switch.objects.create(repository=repository)),
        "decision": Decision.objects.create(record=similar, is_split=True),
        "community_type": ContentType.objects.get_for_model(community),
        "token": Token.objects.create(name="Token"),
        "group": Group.objects.create(name="Group"),
        "log_entry": LogEntry.objects.create(user=user, action_flag=2),
    }
    return {name: row.pk for name, row in rows.items()} | {
        "record": record.public_id,
        "similar": similar.public_id,
        "oai": Identity.objects.get().prefix + record.public_id,
        "feed_secret": reader.feed_secret,
        "mail_secret": reader.mail_secret,
    }


def _records(repository):
    shared = {"title": "Reef fish", "subject": ["reefs"], "creator": ["Ng, Ada"], "date": "2020", "language": "en"}
    similar = make_record(repository, description="Coral reef fish.", **shared | {"title": "Reef fish and more fish"})
    record = make_record(
        repository,
        **dict.fromkeys(("description", "publisher", "source", "rights", "contributor"), f"Coral reef fish {MARK}"),
        **shared | {"title": f"Reef fish {MARK}", "subject": ["reefs", MARK], "creator": ["Ng, Ada", f"{MARK}, Bo"]},
        identifier=[f"https://r.example/{MARK}", f"https://r.example/{MARK}.pdf", f"doi:10.1234/{MARK}"],
    )
    mods = repository.stores.create(prefix="mods", namespace="http://www.loc.gov/mods/v3", schema="http://r.example/x")
    store_xml(mods, {record.oai_identifier: MODS.replace("tides", MARK)})
    return similar, record
