import io

import pytest
from django.core.management import CommandError, call_command

from harvest.scheduling.tasks import tick
from harvest.scheduling.windows import backfill
from tests.factories import make_repository
from tests.harvest.scheduling.helpers import finish_harvest, hours_ago

pytestmark = pytest.mark.django_db

CHANGES = "repository,time\na,2026-01-01T06:00:00Z\na,2026-01-02T06:00:00Z\n"
VISITS = "repository,time,count\na,2026-01-01T12:00:00Z,3\na,2026-01-03T12:00:00Z,1\n"


def run(*arguments):
    out = io.StringIO()
    call_command("simulate", *arguments, stdout=out, stderr=out)
    return out.getvalue()


@pytest.fixture
def simulate(tmp_path):
    def simulate(*arguments, changes=CHANGES, visits=VISITS):
        (tmp_path / "changes.csv").write_text(changes)
        (tmp_path / "visits.csv").write_text(visits)
        return run("--changes", tmp_path / "changes.csv", "--visits", tmp_path / "visits.csv", *arguments)

    return simulate


def test_files_are_replayed_and_the_harvests_written(simulate, tmp_path):
    report = simulate("--policy", "fixed", "--harvests-out", tmp_path / "out.csv")
    assert report.splitlines()[-1].split() == ["fixed", "0.7", "4.500", "0.750"]
    assert (tmp_path / "out.csv").read_text().split() == [
        "repository,time",
        "a,2026-01-02T00:00:00Z",
        "a,2026-01-03T00:00:00Z",
    ]


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_result(simulate):
    saved = "\ufeffVisits\n\nCount;Repository;Time\n1,0;a;2026-01-03 13:00+01:00\n;;\n3;A;2026-01-01 12:00 UTC\n"
    assert simulate(visits=saved) == simulate()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"changes": "repository,time\na,01/02/2026\n"}, "changes.csv: Line 2: “01/02/2026” is not a time"),
        ({"visits": VISITS + "a,2026-01-04,1.234\n"}, "Line 4: “1.234” is not a count"),
        ({"visits": VISITS + "a,2026-01-04,-1\n"}, "“-1” is not a count"),
        ({"visits": VISITS + ",2026-01-04,1\n"}, "Line 4 names no repository"),
        ({"visits": "repository,time\n"}, "No header"),
        ({"visits": "repository,time,count\n"}, "has no visits"),
        ({"changes": "repository,time\nb,2026-01-01\n"}, "No repository is named in both"),
        ({"changes": CHANGES + "a,2206-01-01\n"}, "more than ten years"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(simulate, files, message):
    with pytest.raises(CommandError, match=message):
        simulate(**files)


@pytest.mark.parametrize("budget", ["0", "-1", "nan", "inf"])
def test_a_budget_is_a_positive_number(simulate, budget):
    with pytest.raises(CommandError, match="--budget"):
        simulate("--budget", budget)


def test_a_budget_that_the_limits_forbid_is_reported(simulate):
    assert "missed the budget" in simulate("--policy", "hc", "--budget", "5000")


def test_a_budget_that_is_met_on_average_but_not_in_each_month_is_reported(simulate):
    changes = "repository,time\n" + "".join(f"r{number},2025-12-01\n" for number in range(40))
    visits = "repository,time,count\nr0,2026-01-01,1\nr0,2026-04-30,1\n"
    report = simulate("--policy", "fixed", "--budget", "7", changes=changes, visits=visits)
    assert float(report.splitlines()[3].split()[1]) == pytest.approx(7, rel=0.05)
    assert "over 30 days" in report


def test_the_history_is_never_overwritten(simulate, tmp_path):
    with pytest.raises(CommandError, match="would overwrite"):
        simulate("--policy", "hc", "--harvests-out", tmp_path / "visits.csv")


def test_without_files_the_installations_own_history_is_replayed():
    with pytest.raises(CommandError, match="nothing to replay"):
        run()
    repository = make_repository(granularity="YYYY-MM-DDThh:mm:ssZ")
    finish_harvest(repository, hours_ago(*range(0, 300, 5)))
    tick()
    backfill([{repository.pk: 150}] * 6)
    heading, _, _, hc, fixed, _ = run().splitlines()
    assert heading == "1 repositories, 6 days, 900 visits"
    assert float(hc.split()[1]) == pytest.approx(24 / 5, abs=0.5)
    assert float(hc.split()[2]) < float(fixed.split()[2])
