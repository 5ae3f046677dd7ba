from datetime import timedelta

import pytest
from django.utils import timezone

from harvest.jobs.queue import cancel
from harvest.models import Change, Job, Repository
from harvest.records import Edit, write_records
from harvest.scheduling.core.rules import DAY, HOUR
from harvest.scheduling.models import Plan
from harvest.scheduling.tasks import LEAST_A_TICK, tick
from tests.factories import make_repository
from tests.harvest.scheduling.helpers import BUSY, QUIET, finish_harvest, hours_ago, papers_repositories, window_with

pytestmark = pytest.mark.django_db


def later(**delta):
    return timezone.now() + timedelta(**delta)


def queued():
    return sorted(Job.objects.open().values_list("repository__slug", flat=True))


def plan_after(repository, *datestamps, **how):
    finish_harvest(repository, datestamps, **how)
    tick()
    return Plan.objects.get(repository=repository)


def test_a_new_repository_is_harvested_at_once_and_once():
    make_repository()
    tick(), tick()
    assert queued() == ["sample"]


def test_a_paused_repository_is_not_harvested():
    make_repository(status=Repository.Status.PAUSED)
    tick()
    assert queued() == []


def test_a_repository_is_harvested_again_when_its_interval_is_up():
    plan_after(make_repository(update_period=timedelta(hours=6)))
    tick(later(hours=5, minutes=58))
    assert queued() == []
    tick(later(hours=6))
    assert queued() == ["sample"]


def test_rising_demand_brings_the_next_harvest_forward():
    five = papers_repositories()
    for repository in five:
        finish_harvest(repository)
    tick()
    window_with(five, QUIET), window_with(five, BUSY)
    tick(later(hours=11.9))
    assert queued() == ["d1", "d2"]


def test_the_first_harvests_datestamps_give_a_first_u():
    plan = plan_after(make_repository(granularity="YYYY-MM-DDThh:mm:ssZ"), *hours_ago(*range(0, 120, 6)))
    assert (plan.u, plan.u_source) == (pytest.approx(6 * HOUR, rel=0.05), "learned")


def test_u_comes_from_the_admin_then_changes_then_a_hint_then_a_day():
    hint, changes = {"declared_update_period": timedelta(hours=3)}, hours_ago(0, 48, 96)
    assert plan_after(make_repository("a", update_period=timedelta(hours=2), **hint), *changes).u == 2 * HOUR
    assert plan_after(make_repository("b", **hint), *changes).u == pytest.approx(2 * DAY, rel=0.2)
    assert plan_after(make_repository("c", **hint)).u == 3 * HOUR
    assert plan_after(make_repository("d")).u == DAY


def test_nonsense_datestamps_teach_nothing():
    plan = plan_after(make_repository(), "yesterday", "", "9999-12-31", "0001-01-01T00:00:00Z")
    assert plan.u_source == "default"


def test_our_own_edits_are_no_updates():
    repository = make_repository()
    before = plan_after(repository, *hours_ago(100)).bursts
    record = repository.records.get()
    write_records(repository, [Edit(record.public_id, record.oai_identifier)], Change.Cause.COLLECTION)
    assert bytes(plan_after(repository).bursts) == bytes(before)


def test_what_a_failed_harvest_stored_is_learned_with_the_next():
    repository = make_repository(granularity="YYYY-MM-DDThh:mm:ssZ")
    assert plan_after(repository, *hours_ago(0, 6, 12), outcome=Job.Outcome.INCOMPLETE).u_source == "default"
    assert plan_after(repository).u == pytest.approx(6 * HOUR, rel=0.05)


@pytest.mark.parametrize(("status", "u"), [("active", 5 * DAY), ("paused", DAY)])
def test_time_spent_paused_is_not_silence(status, u):
    repository = make_repository()
    plan_after(repository)
    Repository.objects.update(status=status)
    tick()
    Repository.objects.update(status="active")
    job = finish_harvest(repository)
    Job.objects.filter(pk=job.pk).update(finished_at=later(days=5))
    tick(later(days=5))
    assert Plan.objects.get().u == pytest.approx(u, rel=0.01)


def test_a_repository_rests_ten_times_as_long_as_a_routine_harvest_took():
    repository = make_repository(update_period=timedelta(hours=1))
    assert plan_after(repository, seconds=5 * HOUR).interval == HOUR
    plan = plan_after(repository, seconds=HOUR)
    assert (plan.due_at - plan.harvested_at).total_seconds() == pytest.approx(10 * HOUR, abs=60)


def test_a_cancelled_harvest_is_not_queued_again_at_once():
    make_repository()
    tick()
    cancel(Job.objects.get())
    tick(later(minutes=5))
    assert queued() == []


def test_a_failed_harvest_is_tried_again_after_its_back_off():
    repository = make_repository()
    finish_harvest(repository, outcome=Job.Outcome.INCOMPLETE)
    Repository.objects.update(failures=1, retry_at=later(minutes=10))
    tick()
    assert queued() == []
    tick(later(minutes=11))
    assert queued() == ["sample"]


def test_repositories_registered_together_fall_due_at_different_times():
    for number in range(24):
        finish_harvest(make_repository(f"r{number}"))
    tick()
    hours = {int((plan.due_at - plan.harvested_at).total_seconds() // HOUR) for plan in Plan.objects.all()}
    assert len(hours) >= 18 and max(hours) <= 24


def test_downtime_causes_no_stampede():
    for number in range(25):
        finish_harvest(make_repository(f"r{number}"))
    tick()
    sizes = []
    for minute in range(3):
        tick(later(days=5, minutes=minute))
        sizes.append(len(queued()))
    assert sizes == [LEAST_A_TICK, 2 * LEAST_A_TICK, 25]


def test_joining_a_collection_does_not_hide_what_a_harvest_found():
    repository = make_repository(granularity="YYYY-MM-DDThh:mm:ssZ")
    finish_harvest(repository, hours_ago(0, 6, 12))
    edits = [Edit(record.public_id, record.oai_identifier) for record in repository.records.all()]
    write_records(repository, edits, Change.Cause.COLLECTION)

    tick()

    assert Plan.objects.get().u == pytest.approx(6 * HOUR, rel=0.05)
