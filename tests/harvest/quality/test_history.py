import pytest
from django.urls import reverse

from harvest.harvesting.requests import request_harvest
from harvest.metadata.description import Description
from harvest.models import Original, Record, Repository
from harvest.quality.models import RuleSet
from harvest.quality.urls import urlpatterns
from harvest.quality.views.pages import LABELS, shown
from sp_portal.samples.provider import dublin_core
from tests.factories import delete_record, make_record, make_repository, run_job

IDENTIFIER = "oai:r.example:1"


@pytest.fixture
def record(transactional_db, server):
    for number in range(3):
        server.repository.put(f"oai:r.example:{number}", dublin_core(title=f"Tides {number}"))
    run_job(request_harvest(make_repository(base_url=server.url, is_private=True)))
    return Record.objects.get(oai_identifier=IDENTIFIER)


def decide(client, record, action):
    return client.post(f"/quality/records/{record.public_id}/{action}/", {"reason": "Court order"}, follow=True)


def swept(record):
    run_job(request_harvest(record.repository, sweep=True))
    return Record.objects.get(pk=record.pk)


def test_an_identifier_leads_to_the_original_beside_the_cleaned_record(repository, admin_client):
    make_record(repository, IDENTIFIER, language="EN_us")
    text = admin_client.get("/quality/records/", {"identifier": f" {IDENTIFIER} "}, follow=True).text
    assert "&lt;dc:language&gt;EN_us" in text and "English (eng)" in text


def test_a_records_address_in_the_portal_finds_it_too(repository, admin_client):
    record = make_record(repository)
    response = admin_client.get(
        "/quality/records/", {"identifier": f"https://portal.example/records/{record.public_id}"}
    )
    assert response.url == f"/quality/records/{record.public_id}/"


def test_an_identifier_in_two_repositories_lists_both(repository, admin_client):
    records = [make_record(each, IDENTIFIER) for each in (repository, make_repository("other"))]
    assert set(admin_client.get("/quality/records/", {"identifier": IDENTIFIER}).context["found"]) == set(records)


def test_the_history_says_what_happened_and_why(repository, admin_client):
    make_record(repository, IDENTIFIER, title="Tides")
    RuleSet.objects.create(repository=repository, rules=[{"action": "drop", "field": "title", "match": "test"}])
    record = make_record(repository, IDENTIFIER, title="Test")
    delete_record(record)
    text = decide(admin_client, record, "take-down").text
    causes = ["admin: Court order", "deleted by the repository", "Rule 1: title matches “test”", "<td>added"]
    assert sorted(causes, key=text.index) == causes


@pytest.mark.parametrize(("action", "status"), [("take-down", "down"), ("erase", "erased")])
def test_a_record_stays_down_through_edits_deletion_and_revival(record, server, admin_client, action, status):
    decide(admin_client, record, action)
    statuses = [swept(record).status]
    for metadata in (dublin_core(title="Edited"), {}, dublin_core(title="Revived")):
        server.repository.put(IDENTIFIER, metadata)
        statuses.append(swept(record).status)
    assert statuses == [status] * 4
    assert Original.objects.filter(record=record).exists() == (action == "take-down")
    assert Repository.objects.get().record_count == 2


def test_a_record_is_put_back_as_the_repository_now_has_it(record, server, admin_client):
    decide(admin_client, record, "take-down")
    server.repository.put(IDENTIFIER, dublin_core(title="Edited"))
    swept(record)
    decide(admin_client, record, "put-back")
    assert Record.objects.live().get(pk=record.pk).description.title == "Edited"


def test_a_record_that_was_deleted_meanwhile_is_not_put_back_live(record, server, admin_client):
    decide(admin_client, record, "take-down")
    server.repository.delete(IDENTIFIER)
    swept(record)
    assert "The record is now deleted" in decide(admin_client, record, "put-back").text


def test_an_erased_record_is_put_back_by_a_sweep(record, admin_client, run_jobs):
    decide(admin_client, record, "erase")
    assert "will be back when a sweep" in decide(admin_client, record, "put-back").text
    run_jobs()
    assert Record.objects.live().get(pk=record.pk).description.title == "Tides 1"


def test_nothing_is_taken_down_by_a_link_or_without_a_reason(repository, admin_client):
    address = f"/quality/records/{make_record(repository).public_id}/take-down/"
    admin_client.get(address, {"reason": "x"})
    admin_client.post(address)
    assert Record.objects.live().exists()


def test_erasing_needs_its_own_permission(repository, staff):
    client, record = staff("view_recordhistory", "take_down_record"), make_record(repository)
    assert [decide(client, record, action).status_code for action in ("erase", "take-down")] == [403, 200]


@pytest.mark.parametrize("pattern", urlpatterns, ids=lambda pattern: pattern.name)
def test_every_page_needs_staff_with_a_permission(pattern, client, staff, db):
    values = {"pk": 1, "slug": "sample", "public_id": "x", "action": "erase"}
    address = reverse(f"quality:{pattern.name}", kwargs={name: values[name] for name in pattern.pattern.converters})
    assert client.post(address).url.startswith("/admin/login/")
    assert staff().post(address).status_code == 403


def test_every_cleaned_field_is_shown():
    assert set(Description.__struct_fields__) - set(LABELS) == {"is_language_detected", "year"}  # shown within others
    assert shown(Description(relation_kinds={"doi:10.1/a": "cites"})) == {"Kinds of relation": ["cites: doi:10.1/a"]}
