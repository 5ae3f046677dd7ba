from datetime import timedelta

import pytest
from django.utils import timezone

from harvest.models import Event, Removal
from harvest.removals import decide
from tests.harvest.source import name, run_open_jobs

Status = Removal.Status


def forget(source, numbers):
    for number in numbers:
        source.provider.forget(name(number))


@pytest.fixture
def held(source):
    source.fill(40).harvest()
    forget(source, range(20))
    source.sweep()
    return Removal.objects.get(status=Status.HELD)


@pytest.mark.parametrize(
    ("size", "gone", "is_held"), [(20, 10, False), (20, 11, True), (150, 15, False), (150, 16, True)]
)
def test_a_removal_is_held_past_both_a_tenth_and_ten(source, size, gone, is_held):
    source.provider.page_size = 100
    source.fill(size).harvest()
    forget(source, range(gone))

    job = source.sweep()

    assert (job.outcome, job.deleted) == (("held", 0) if is_held else ("complete", gone))


@pytest.mark.parametrize(("days_between", "outcome"), [(6, "held"), (8, "complete")])
def test_small_removals_add_up_over_a_week(source, days_between, outcome):
    source.fill(40).harvest()
    forget(source, range(6))
    source.sweep()
    Removal.objects.update(created_at=timezone.now() - timedelta(days=days_between))
    forget(source, range(6, 12))

    assert source.sweep().outcome == outcome


def test_approval_checks_each_record_again(source, held):
    source.put(3)

    decide(held, Status.APPROVED)

    source.assert_mirrored(run_open_jobs()[0])
    held.refresh_from_db()
    assert (held.status, held.size) == ("applied", 19)
    assert not Event.objects.open_incidents().exists()


def test_an_approved_empty_sweep_empties_the_repository(source):
    source.fill(5).harvest()
    forget(source, range(5))
    source.sweep()

    decide(Removal.objects.get(), Status.APPROVED)

    source.assert_mirrored(run_open_jobs()[0])


def test_a_rejection_is_remembered(source, held):
    decide(held, Status.REJECTED)

    assert source.sweep().outcome == "complete"
    assert (len(source.held), Removal.objects.count()) == (40, 1)


def test_a_hold_lapses_when_the_records_come_back(source, held):
    source.fill(40)

    source.assert_mirrored(source.sweep())
    assert Removal.objects.get().status == "lapsed"
    assert not Event.objects.open_incidents().exists()


def test_later_removals_join_the_hold_with_no_second_notice(source, held):
    forget(source, [30])

    source.sweep()

    assert (Removal.objects.get().size, Event.objects.filter(kind="removal.held").count()) == (21, 1)


def test_an_undone_removal_restores_the_records_for_good(source):
    source.fill(20).harvest()
    before = source.held
    forget(source, range(3))
    source.sweep()

    decide(Removal.objects.get(), Status.UNDONE)
    run_open_jobs()

    assert source.held == before
    assert source.sweep().deleted == 0


def test_an_incomplete_list_deletes_nothing_and_keeps_the_watermark(source):
    source.fill(25).harvest()
    watermarks = source.watermarks
    source.provider.delete(name(0))
    source.misbehave(lambda _, body: b"Oops" if b"oai:test:13<" in body else None)

    job = source.sweep()

    assert (job.outcome, len(source.held), source.watermarks) == ("incomplete", 25, watermarks)


def test_a_rejection_does_not_overrule_a_later_announcement(source, held):
    decide(held, Status.REJECTED)
    source.put(3)
    source.provider.delete(name(3))

    assert source.harvest().deleted == 1


@pytest.mark.parametrize("held_before", [0, 5])
def test_after_an_empty_list_the_next_harvest_lists_everything(source, held_before):
    source.fill(held_before).harvest()
    source.fill(15).fail(1, source.error("noRecordsMatch"))
    source.sweep()

    source.assert_mirrored(source.harvest())
