from datetime import UTC, timedelta

import pytest
from django.utils import timezone

from access_log.models import Usage
from harvest.models import Job, Record, Repository
from harvest.quality.models import Validation
from harvest.quality.takedowns import take_down
from sp_portal.accounts.views.managing import RECORDS_SHOWN
from tests.factories import make_record, make_repository, run_job

OWN = "/manage/repositories/sample/"


@pytest.fixture
def repository(as_user, server):
    repository = make_repository(base_url=server.url, is_private=True)
    as_user("ada", manages=repository)
    return repository


def test_a_manager_sees_only_their_own_repositories(client, repository):
    make_repository("other")
    for page in "/manage/", "/accounts/":
        assert OWN in client.get(page).text and "Other" not in client.get(page).text


def test_the_status_page_tells_why_harvests_fail(client, repository):
    Repository.objects.update(failures=2)
    Job.objects.create(kind="harvest", repository=repository, status="failed", problem="<b>HTTP 500</b>")
    page = client.get(OWN).text
    assert "failing" in page and "&lt;b&gt;HTTP 500" in page


@pytest.mark.parametrize(("form", "kind"), [({}, "harvest"), ({"sweep": ""}, "sweep")])
def test_a_manager_asks_for_a_harvest(client, repository, form, kind):
    client.post(f"{OWN}harvest/", form)
    assert repository.jobs.open().get().kind == kind


def test_a_paused_repository_is_not_harvested_for_its_manager(client, repository):
    Repository.objects.update(status="paused")
    assert "cannot be harvested" in client.post(f"{OWN}harvest/", follow=True).text
    assert not Job.objects.exists()


def test_asking_for_harvests_has_a_limit(client, repository):
    assert [client.post(f"{OWN}harvest/").status_code for _ in range(11)] == [302] * 10 + [429]


def test_a_manager_validates_and_the_report_leads_only_to_their_own_pages(client, repository):
    record = make_record(repository, title="Reef fish")
    Validation.objects.create(base_url=repository.base_url, profile="openaire3", score=12)  # someone else's
    client.post(f"{OWN}quality/", {"profile": "openaire3"})
    run_job(Job.objects.get())
    page = client.get(f"{OWN}quality/").text
    assert "How to fix it" in page and f"{OWN}records/?identifier=" in page and "First validation" in page
    assert 'href="/quality/' not in page
    failures = client.get(f"/manage/reports/{repository.validations.get().pk}/failures.csv")
    assert record.oai_identifier.encode() in failures.getvalue()


def test_a_manager_finds_only_their_own_records(client, repository):
    own, other = make_record(repository, "oai:x:1", title="Own"), make_record(make_repository("other"), "oai:x:1")
    assert client.get(f"{OWN}records/", {"identifier": "oai:x:1"}).url == f"/manage/records/{own.public_id}/"
    assert "No record" in client.get(f"{OWN}records/", {"identifier": other.public_id}).text


def test_the_list_of_records_goes_on_page_by_page(client, repository):
    records = [make_record(repository, title="Reef fish") for _ in range(RECORDS_SHOWN + 2)]
    first = client.get(f"{OWN}records/").context
    second = client.get(f"{OWN}records/", {"before": first["older"]}).context
    assert first["records"] + second["records"] == records[::-1] and second["older"] is None


def test_a_manager_takes_a_record_down(client, repository):
    record, _stays = make_record(repository, title="Reef fish"), make_record(repository, title="Kelp")
    client.post(f"/manage/records/{record.public_id}/take-down/", {"reason": "Plagiarism"})
    assert Record.objects.get(pk=record.pk).status == "down"
    assert record.changes.latest("pk").note == "ada: Plagiarism"
    assert client.get(f"{OWN}records/?gone").context["records"] == [record]


def test_a_manager_sees_that_staff_took_a_record_down_but_not_why(client, repository):
    take_down(record := make_record(repository, title="Reef fish"), "root: Sealed court order")
    page = client.get(f"/manage/records/{record.public_id}/").text
    assert "taken down" in page and "Sealed" not in page


def test_usage_is_the_repositorys_own_by_day_and_month(client, repository):
    today = timezone.now().astimezone(UTC).date()
    for pk, ago, count in (repository.pk, 0, 7), (repository.pk, 45, 5), (repository.pk, 999, 3), (0, 0, 100):
        Usage.objects.create(repository_id=pk, day=today - timedelta(days=ago), count=count)
    usage = client.get(f"{OWN}usage/").context["usage"]
    assert (usage.last_30_days, usage.total, usage.days[-1].visits, usage.days[-46].visits) == (7, 15, 7, 5)
    assert [bar.visits for bar in usage.months if bar.visits] == [5, 7]
    assert client.get(f"{OWN}usage.csv").getvalue().decode().splitlines()[-1] == f"{today},7"
