from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from harvest.jobs.queue import assign
from harvest.models import Change, Delivery, Event, Job, LogHead, LogPosition, Subscription
from harvest.quality.takedowns import put_back, take_down
from harvest.scheduling.models import FinishedHarvest, Plan
from sp_portal.operations.tasks import tick
from tests.factories import make_record, make_repository, run_job

pytestmark = pytest.mark.django_db
LONG_AGO = timezone.now() - timedelta(days=91)


def prune():
    assert run_job(assign("prune")).outcome == Job.Outcome.COMPLETE


def ended(repository, at=LONG_AGO, kind="harvest", outcome="complete"):
    return Job.objects.create(kind=kind, repository=repository, status="done", outcome=outcome, finished_at=at)


def test_old_jobs_go_but_for_the_last_of_their_sort_and_those_that_scheduling_has_yet_to_see():
    one, other = make_repository("one"), make_repository("other")
    gone = [ended(one), ended(one, outcome="incomplete"), ended(None, kind="reindex")]
    unseen = FinishedHarvest.objects.create(job=ended(one)).job
    kept = [unseen, ended(one, outcome="incomplete"), ended(other), ended(None, kind="reindex"), assign("harvest", one)]
    kept += [ended(one, timezone.now()), ended(one, timezone.now())]

    prune()

    assert set(Job.objects.filter(pk__in=[job.pk for job in gone + kept])) == set(kept)


def test_old_events_go_with_their_deliveries_unless_open_or_unsent():
    subscription = Subscription.objects.create(email="someone@example.org")
    sent, unsent, incident = (Event.objects.create(at=LONG_AGO, is_open=is_open) for is_open in (False, False, True))
    recent = Event.objects.create()
    Delivery.objects.create(event=sent, subscription=subscription, due_at=None)
    waiting = Delivery.objects.create(event=unsent, subscription=subscription)

    prune()

    assert set(Event.objects.all()) == {unsent, incident, recent}
    assert list(Delivery.objects.all()) == [waiting]


def test_expired_sessions_go():
    Session.objects.create(session_key="old", expire_date=timezone.now())
    Session.objects.create(session_key="new", expire_date=timezone.now() + timedelta(hours=1))

    prune()

    assert Session.objects.get().pk == "new"


@pytest.fixture
def log():
    """Of one record: added, two edits, taken down, put back, and three edits. All are old, and have been followed."""
    repository = make_repository()
    for title in "abcdef":
        record = make_record(repository, "oai:one", title=title)
        if title == "c":
            take_down(record, "why")
            put_back(record, "why not")
    Change.objects.update(at=LONG_AGO)
    Plan.objects.update(log_position=LogHead.current())
    numbers = list(Change.objects.order_by("pk").values_list("pk", flat=True))
    return numbers, lambda: [place for place, number in enumerate(numbers) if Change.objects.filter(pk=number).exists()]


def test_a_history_keeps_its_beginning_its_decisions_and_its_end(log):
    prune()

    assert log[1]() == [0, 3, 4, 7]


def test_what_a_follower_has_yet_to_read_stays_until_it_has(log):
    numbers, left = log
    LogPosition.objects.create(follower="slow", number=numbers[2])

    prune()
    assert left() == [0, 2, 3, 4, 5, 6, 7]

    LogPosition.objects.update(number=numbers[-1])
    prune()
    assert left() == [0, 3, 4, 7]


def test_what_scheduling_has_yet_to_learn_from_stays(log):
    numbers, left = log
    Plan.objects.update(log_position=numbers[2])

    prune()

    assert left() == [0, 3, 4, 5, 6, 7]


def test_recent_history_stays_with_the_entry_before_it(log):
    numbers, left = log
    Change.objects.filter(pk__gte=numbers[6]).update(at=timezone.now())

    prune()

    assert left() == [0, 3, 4, 5, 6, 7]


def test_pruning_is_asked_for_once_a_day():
    tick()
    tick()
    run_job(Job.objects.get())
    tick()
    assert Job.objects.count() == 1

    Job.objects.update(finished_at=timezone.now() - timedelta(hours=25))
    tick()
    assert Job.objects.open().count() == 1
