from datetime import timedelta

import pytest
from django.utils import timezone

from access_log.visits import add_visits
from harvest.models import Repository
from harvest.scheduling import windows
from harvest.scheduling.core.hc import Guard
from harvest.scheduling.core.rules import HOUR
from harvest.scheduling.models import Adjustment, Options, Plan, Window
from tests.harvest.scheduling.helpers import BUSY, QUIET, papers_repositories, window_with

pytestmark = pytest.mark.django_db


@pytest.fixture
def five():
    return papers_repositories()


@pytest.mark.parametrize("policy", Options.Policy.values)
def test_the_papers_four_cases_come_out_of_the_database_under_every_policy(five, policy):
    Options(policy=policy).save()
    _, t2, t3 = (window_with(five, counts) for counts in (QUIET, BUSY, QUIET))
    for slug, window, w, h, c, ar in [
        ("d2", t2, 1.546, 9.073, 11.80, -40.98),
        ("d4", t2, 1.399, 30.04, 45.01, -9.98),
        ("d2", t3, 0.647, 18.87, 19.15, 62.25),
        ("d4", t3, 0.715, 59.27, 52.32, 16.24),
    ]:
        row = Adjustment.objects.get(repository__slug=slug, window=window)
        assert row.w == pytest.approx(w, abs=0.0005)
        assert (row.h / HOUR, row.c / HOUR, 100 * row.ar) == pytest.approx((h, c, ar), abs=0.006)
        assert not row.guards
        assert (row.interval == pytest.approx(row.c)) == (policy == "hc")


def test_a_window_is_applied_once_however_often_the_task_runs(five):
    now = timezone.now()
    windows.advance(now)
    add_visits({five[0].pk: 300}, now)
    for _ in range(3):
        windows.advance(now + timedelta(days=1))
    assert [window.visits for window in Window.objects.all()] == [300]
    assert Adjustment.objects.count() == 5


def test_a_visit_after_the_edge_belongs_to_the_next_window(five):
    now = timezone.now()
    edge = now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    windows.advance(now)
    add_visits({five[0].pk: 300}, edge - timedelta(seconds=1))
    add_visits({five[0].pk: 400}, edge)
    windows.advance(edge + timedelta(seconds=40))
    windows.advance(edge + timedelta(days=1))
    assert [window.visits for window in Window.objects.all()] == [400, 300]


def test_windows_missed_in_downtime_close_as_one(five):
    windows.advance(timezone.now())
    windows.advance(timezone.now() + timedelta(days=30))
    assert Window.objects.count() == 1


def test_a_window_with_too_few_visits_is_merged_into_the_next(five):
    first, second = window_with(five, [100, 20, 0, 0, 0]), window_with(five, [50, 30, 0, 0, 0])
    assert first.is_merged and not second.is_merged
    assert first.adjustments.get(repository=five[0]).acting_guards == Guard.MERGED
    assert second.adjustments.get(repository=five[0]).dqt == 150


def test_a_paused_repository_does_not_count(five):
    Repository.objects.filter(slug="d5").update(status=Repository.Status.PAUSED)
    window = window_with(five, QUIET)
    assert window.visits == 850
    assert window.adjustments.get(repository=five[3]).d == 0
    assert not window.adjustments.filter(repository=five[4])


def test_visits_to_a_repository_that_is_gone_are_left_out(five):
    add_visits({999_999: 500})
    assert window_with(five, QUIET).visits == 1000


def test_c_keeps_its_ratio_when_u_changes(five):
    window_with(five, QUIET), window_with(five, BUSY)
    five[1].update_period = timedelta(hours=40)
    five[1].save()
    windows.advance(timezone.now())
    assert Plan.objects.get(repository=five[1]).interval / HOUR == pytest.approx(2 * 11.80, abs=0.02)


def test_new_options_hold_from_the_next_tick(five):
    windows.advance(timezone.now())
    Options(policy="fixed", budget=20).save()
    windows.advance(timezone.now())
    assert [plan.interval for plan in Plan.objects.all()] == pytest.approx([6 * HOUR] * 5, rel=0.001)


def test_only_so_many_windows_are_kept(five, monkeypatch):
    monkeypatch.setattr(windows, "WINDOWS_KEPT", 2)
    closed = [window_with(five, QUIET) for _ in range(4)]
    assert list(Window.objects.all()) == [closed[3], closed[2]]
    assert Adjustment.objects.count() == 10


def test_backfill_closes_past_windows_up_to_the_present(five):
    Options(window=timedelta(minutes=1)).save()
    windows.backfill(
        [{repository.pk: n for repository, n in zip(five, counts, strict=True)} for counts in (QUIET, BUSY)]
    )
    assert timezone.now() - Window.objects.first().ended_at < timedelta(seconds=70)
    assert five[1].adjustments.get(window=Window.objects.first()).c / HOUR == pytest.approx(11.80, abs=0.01)
