import csv
import html
import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from access_log.visits import add_visits
from harvest.jobs.queue import assign, claim
from harvest.models import Job, LogPosition, Removal, Repository, Worker
from harvest.scheduling import comparison
from harvest.scheduling.core.rules import DAY, HOUR
from harvest.scheduling.models import Options, Plan
from harvest.scheduling.tasks import tick
from harvest.scheduling.windows import backfill
from tests.factories import make_record, make_repository
from tests.harvest.scheduling.helpers import BUSY, QUIET, finish_harvest, hours_ago, papers_repositories, window_with

pytestmark = pytest.mark.django_db

PAGES = ["/dashboard/", "/dashboard/intervals/", "/dashboard/repositories/d2/", "/dashboard/what-if/"]


@pytest.fixture
def five():
    caches["local"].clear()
    repositories = papers_repositories()
    for repository in repositories:
        finish_harvest(repository, hours_ago(*range(3, 80, 7)))
    Repository.objects.update(granularity="YYYY-MM-DDThh:mm:ssZ")
    tick()
    backfill([dict(zip((r.pk for r in repositories), counts, strict=True)) for counts in (QUIET, BUSY)])
    return repositories


def text(response):
    assert response.status_code == 200
    return html.unescape(response.content.decode())


def table(response):
    return list(csv.DictReader(b"".join(response.streaming_content).decode("utf-8-sig").splitlines()))


@pytest.mark.parametrize("path", [*PAGES, "/dashboard/what-if/adopt/"])
def test_only_staff_see_a_dashboard(client, django_user_model, path):
    client.force_login(django_user_model.objects.create_user("reader"))
    assert client.get(path, {"format": "csv"}).url.startswith("/admin/login/")


@pytest.mark.parametrize("path", PAGES)
def test_a_new_installation_has_working_dashboards(admin_client, path):
    assert admin_client.get(path).status_code == (404 if "d2" in path else 200)
    make_repository("d2")
    assert admin_client.get(path).status_code == 200


@pytest.mark.parametrize("path", PAGES)
def test_a_dashboard_makes_a_fixed_number_of_queries(admin_client, five, path):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            text(admin_client.get(path))
        return len(captured)

    admin_client.get("/admin/")
    few = queries()
    more = [make_repository(f"more{number}", failures=1) for number in range(12)]
    for repository in more:
        assign(Job.HARVEST, repository)
    window_with(five + more, BUSY + [9] * 12), window_with(five + more, QUIET + [9] * 12)
    assert queries() == few


def test_the_reason_has_the_real_numbers(admin_client, five):
    page = text(admin_client.get("/dashboard/repositories/d2/"))
    assert "Its share of visits rose from 10.2% to 15.8%, so the interval went from 20 h to 11.8 h." in page


def test_the_reason_says_why_the_slowest_repository_does_not_react(admin_client, five):
    window_with(five, [100, 100, 100, 100, 600])
    page = text(admin_client.get("/dashboard/repositories/d5/"))
    assert "but the interval stayed at 65 h. It changes least often" in page


def test_the_reason_is_that_of_the_last_window_and_recalls_the_last_move(admin_client, five):
    window_with(five, BUSY)
    context = admin_client.get("/dashboard/repositories/d2/").context
    assert "eased from 11.8 h to 13.9 h" in context["reason"][0]
    assert "rose from 10.2% to 15.8%" in context["turn_reason"][0]


def test_the_reason_tells_of_an_update_period_that_changed_since_the_window(admin_client, five):
    five[1].update_period = timedelta(hours=10)
    five[1].save()
    tick()
    page = text(admin_client.get("/dashboard/repositories/d2/"))
    assert "has gone from 20 h to 10 h, so it is harvested every 5.9 h." in page


def test_the_sums_add_up_when_a_guard_acts(admin_client, five):
    window_with(five, [282, 900, 251, 385, 150])
    page = text(admin_client.get("/dashboard/repositories/d2/"))
    assert "C = 0.75 × H + 0.25 × 20 h = -1.1 h" in page
    assert "held at 10 h" in page


def test_the_reason_claims_no_habit_where_none_was_found(admin_client, five):
    Options(policy="freshness").save()
    tick()
    assert admin_client.get("/dashboard/repositories/d2/").context["in_force"].endswith(" h.")


def test_visits_so_far_do_not_wait_for_the_scheduler(admin_client, five):
    add_visits({five[1].pk: 7, five[0].pk: 2})
    assert "7 visits so far" in text(admin_client.get("/dashboard/repositories/d2/"))


def test_a_real_move_is_charted_before_larger_noise(admin_client):
    repositories = [make_repository(f"r{number}", name=f"r{number}") for number in range(11)]
    window_with(repositories, [1000] * 10 + [0])
    window_with(repositories, [1040] * 5 + [956] * 5 + [20])
    assert "r10" in json.loads(admin_client.get("/dashboard/intervals/").context["shares_chart"])["names"]


def test_sparklines_run_from_the_oldest_window(admin_client, five):
    [row] = admin_client.get("/dashboard/intervals/", {"q": "d2"}).context["page"]
    assert row["c_trend"] == pytest.approx([20 * HOUR, 11.8 * HOUR], rel=0.001)


def test_a_merged_window_is_announced(admin_client, five):
    window_with(five, [1, 2, 3, 4, 5])
    assert "too few visits to judge (15 of the 200 needed)" in text(admin_client.get("/dashboard/intervals/"))


def test_intervals_are_sorted_filtered_and_exported_alike(admin_client, five):
    query = {"order": "-ar", "kind": "shorter"}
    rows = table(admin_client.get("/dashboard/intervals/", query | {"format": "csv"}))
    shown = admin_client.get("/dashboard/intervals/", query).context["page"]
    assert [row["repository"] for row in rows] == [row["slug"] for row in shown] == ["d4", "d2"]
    assert float(rows[1]["c_seconds"]) / HOUR == pytest.approx(11.80, abs=0.01)


def test_a_repository_with_no_window_yet_is_listed(admin_client, five):
    make_repository("newcomer")
    assert admin_client.get("/dashboard/intervals/").context["page"][-1]["slug"] == "newcomer"


def test_a_repositorys_windows_are_filtered_by_date(admin_client, five):
    query = {"since": timezone.now().date().isoformat(), "format": "csv"}
    assert [row["dqt"] for row in table(admin_client.get("/dashboard/repositories/d2/", query))] == ["200"]


@pytest.mark.parametrize(
    ("path", "query"),
    list(zip(PAGES, [{"problem": "x"}, {"q": "\0"}, {"since": "soon"}, {"budget": "-3"}], strict=True)),
)
def test_a_bad_filter_is_named_and_not_ignored(admin_client, five, path, query):
    assert 'class="d-error"' in text(admin_client.get(path, query))
    assert admin_client.get(path, query | {"format": "csv"}).status_code == 400


def test_a_repositorys_name_stays_text(admin_client, five):
    Repository.objects.filter(slug="d2").update(name='="><script>alert(1)</script>', failures=1)
    for path in PAGES:
        assert b"<script>alert" not in admin_client.get(path).content
    assert table(admin_client.get("/dashboard/", {"format": "csv"}))[0]["name"].startswith("'=")


def test_the_overview_names_each_problem(admin_client):
    failing, held, stuck, overdue, quiet, well = (make_repository(slug) for slug in "abcdef")
    for repository in (failing, held, stuck, overdue):
        finish_harvest(repository)
    finish_harvest(quiet, hours_ago(*range(200, 500, 24)))
    finish_harvest(well, hours_ago(*range(30, 330, 24)))
    finish_harvest(failing, outcome=Job.Outcome.INCOMPLETE)
    tick()
    Removal.objects.create(store=held.primary_store, status=Removal.Status.HELD)
    assign(Job.HARVEST, stuck, not_before=hours_ago(2)[0])
    Plan.objects.filter(repository=overdue).update(due_at=hours_ago(2)[0])
    rows = table(admin_client.get("/dashboard/", {"format": "csv"}))
    assert [(row["repository"], row["problem"]) for row in rows] == list(
        zip("abcde", ["failing", "held", "stuck", "overdue", "quiet"], strict=True)
    )
    assert [plan.pk for plan, _ in admin_client.get("/dashboard/?problem=stuck").context["troubled"]] == [stuck.pk]


@pytest.mark.parametrize(("hours", "problems"), [(2, ["stuck"]), (0.1, [])])
def test_a_job_that_hangs_on_a_live_worker_is_stuck(admin_client, hours, problems):
    job = assign(Job.HARVEST, make_repository(), not_before=hours_ago(hours)[0])
    claim(job, Worker.objects.create(role=Worker.Role.RUNNER, host="tests", pid=1))
    assert [row["problem"] for row in table(admin_client.get("/dashboard/", {"format": "csv"}))] == problems


@pytest.mark.parametrize(("budget", "nearest"), [(1, 5), (40, None), (9000, 480)])
def test_the_overview_says_when_the_limits_forbid_the_budget(admin_client, five, budget, nearest):
    Options(budget=budget, longest=timedelta(days=1)).save()
    response = admin_client.get("/dashboard/")
    assert response.context["budget_miss"] == nearest
    assert ("cannot be met" in text(response)) == bool(nearest)


def test_the_overview_shows_the_index_backlog(admin_client):
    repository = make_repository()
    for _ in range(3):
        make_record(repository, title="A title")
    LogPosition.objects.create(follower="index", number=1)
    assert admin_client.get("/dashboard/").context["backlog"] == 2


def test_the_overview_says_when_the_scheduler_has_stopped(admin_client):
    tick(hours_ago(2)[0])
    assert "The scheduler last ran" in text(admin_client.get("/dashboard/"))
    tick()
    assert "The scheduler last ran" not in text(admin_client.get("/dashboard/"))


def test_what_if_replays_every_policy_at_several_budgets(admin_client, five):
    rows = table(admin_client.get("/dashboard/what-if/", {"format": "csv", "budget": 60}))
    assert {(row["policy"], row["budget"]) for row in rows} == {
        (policy, budget) for policy in Options.Policy.values for budget in ("", "30", "60", "120")
    }
    lags = [float(row["lag_seconds"]) for row in rows if row["policy"] == "fixed"]
    assert lags[0] > lags[-1] >= 0


def test_a_low_budget_does_not_lengthen_the_replay(five, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_HARVESTS", 10)
    assert comparison.compare(Options.current(), 1).start == comparison.compare(Options.current()).start


def test_adopting_a_policy_takes_permission(client, django_user_model):
    user = django_user_model.objects.create_user("operator", is_staff=True)
    client.force_login(user)
    choice = {"policy": "freshness", "budget": "40"}
    assert client.post("/dashboard/what-if/adopt/", choice).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="change_options"))
    assert client.post("/dashboard/what-if/adopt/", {"policy": "other"}).status_code == 400
    client.post("/dashboard/what-if/adopt/", choice)
    assert (Options.current().policy, Options.current().budget) == ("freshness", 40)


def test_options_are_set_in_the_admin(admin_client):
    path = admin_client.get("/admin/scheduling/options/").url
    assert 'value="15m"' in text(admin_client.get(path))
    form = {"policy": "fixed", "fixed_interval": "12h", "window": "6 hours", "least_visits": 50, "longest": "2d"}
    assert "cannot be shorter" in text(admin_client.post(path, form | {"shortest": "3d"}))
    admin_client.post(path, form | {"shortest": "1h"})
    rules = Options.current().rules
    assert (rules.policy, rules.window, rules.shortest, rules.longest) == ("fixed", 6 * HOUR, HOUR, 2 * DAY)


def test_a_pin_holds_at_once_and_through_windows(admin_client, five):
    admin_client.post(f"/admin/scheduling/plan/{five[1].pk}/change/", {"pinned": "2h"})
    assert "pinned, so it is harvested every 2 h" in text(admin_client.get("/dashboard/repositories/d2/"))
    window_with(five, QUIET)
    plan = Plan.objects.get(repository=five[1])
    assert plan.due_at - plan.harvested_at == timedelta(hours=2)
    assert "2 h" in text(admin_client.get("/admin/scheduling/plan/"))
