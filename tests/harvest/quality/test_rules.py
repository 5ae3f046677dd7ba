import pytest
from django.core.management import call_command

from harvest.jobs.queue import claim
from harvest.models import Change, Job, Record, Worker
from harvest.quality import recleaning
from harvest.quality.cleaners import rules_of
from harvest.quality.models import RuleSet
from harvest.quality.requests import request_reclean
from tests.factories import delete_record, make_record, run_job

SPLIT = {"action": "split", "field": "creator", "match": " and ", "value": ""}
DROP = {"action": "drop", "field": "title", "match": "test*", "value": ""}


def submit(client, button, *rules, based_on=None):
    data = {f"form-{number}-{name}": value for number, rule in enumerate(rules) for name, value in rule.items()}
    data |= {"form-TOTAL_FORMS": len(rules) + 1, "form-INITIAL_FORMS": 0, button: ""}
    data["based_on"] = client.get("/quality/rules/sample/").context["based_on"] if based_on is None else based_on
    return client.post("/quality/rules/sample/", data, follow=True)


def now(record):
    return Record.objects.get(pk=record.pk)


def test_a_preview_shows_before_and_after_and_saves_nothing(repository, admin_client):
    make_record(repository, creator="Ng and Berg")
    make_record(repository, title="Test 1")
    make_record(repository, title="Untouched")
    text = submit(admin_client, "preview", SPLIT, DROP).text
    assert "Records tried: 3. Changed: 1. Dropped: 1." in text
    assert ">Ng and Berg</del>" in text and ">Berg</ins>" in text
    assert not RuleSet.objects.exists() and not Job.objects.exists()


def test_saving_cleans_stored_records_again_and_logs_only_those_that_change(repository, admin_client, run_jobs):
    record, _ = make_record(repository, creator="Ng and Berg"), make_record(repository, creator="Ng")
    submit(admin_client, "save", SPLIT)
    [job] = run_jobs()
    assert now(record).description.creators == ["Ng", "Berg"]
    assert (job.received, job.updated, Change.objects.filter(cause="cleaning").count()) == (2, 1, 1)


def test_saved_rules_hold_for_later_harvests(repository, admin_client):
    submit(admin_client, "save", DROP)
    assert make_record(repository, title="Test 1").status == Record.Status.DROPPED


def test_going_back_restores_dropped_records(repository, admin_client, run_jobs):
    record = make_record(repository, title="Test 1")
    submit(admin_client, "save", DROP)
    run_jobs()
    assert now(record).status == Record.Status.DROPPED
    admin_client.post("/quality/rules/sample/restore/", {"version": 0, "based_on": RuleSet.objects.get().pk})
    run_jobs()
    assert now(record).description == record.description


def test_rules_are_saved_in_their_given_order_without_the_deleted(repository, admin_client):
    submit(admin_client, "save", SPLIT | {"ORDER": 2}, SPLIT | {"DELETE": "on"}, DROP | {"ORDER": 1})
    assert rules_of(repository) == [DROP, SPLIT]


def test_a_wrong_xpath_is_not_saved(repository, admin_client):
    response = submit(admin_client, "save", {"action": "xpath", "field": "title", "match": "//foo:bar"})
    assert "unknown prefix “foo”" in response.text
    assert not RuleSet.objects.exists()


def test_a_save_does_not_overwrite_a_colleagues_unseen(repository, admin_client):
    submit(admin_client, "save", SPLIT)
    assert "Someone else has saved" in submit(admin_client, "save", DROP, based_on=0).text
    assert rules_of(repository) == [SPLIT]


def test_a_viewer_can_neither_save_nor_preview(repository, staff):
    client = staff("view_ruleset")
    assert [submit(client, button, SPLIT).status_code for button in ("save", "preview")] == [403, 403]


def test_cleaning_again_revives_no_deleted_record(repository):
    record = make_record(repository, title="Tides")
    delete_record(record)
    run_job(request_reclean(repository))
    assert now(record).status == Record.Status.DELETED


def test_a_record_deleted_while_its_batch_is_cleaned_stays_deleted(repository, monkeypatch):
    record = make_record(repository, title="Tides")
    real = recleaning.edits_from_originals

    def delete_meanwhile(*arguments):
        edits = real(*arguments)
        delete_record(record)
        return edits

    monkeypatch.setattr(recleaning, "edits_from_originals", delete_meanwhile)
    run_job(request_reclean(repository))
    assert now(record).status == Record.Status.DELETED


def test_what_a_running_harvest_cleans_the_old_way_is_cleaned_again(repository):
    worker = Worker.objects.create(role="runner", host="tests", pid=1)
    harvest = claim(Job.objects.create(kind=Job.HARVEST, repository=repository), worker)
    job = request_reclean(repository)
    assert claim(job, worker) is None
    late = make_record(repository, creator="Ng and Berg")
    RuleSet.objects.create(repository=repository, rules=[SPLIT])
    harvest.release()
    run_job(job)
    assert now(late).description.creators == ["Ng", "Berg"]


def test_a_half_done_job_starts_over_when_rules_change_again(repository, admin_client, run_jobs):
    record = make_record(repository, creator="Ng and Berg")
    Job.objects.filter(pk=request_reclean(repository).pk).update(checkpoint={"after": 10**9})
    submit(admin_client, "save", SPLIT)
    assert len(run_jobs()) == 1
    assert now(record).description.creators == ["Ng", "Berg"]


@pytest.mark.django_db(transaction=True)
def test_the_command_cleans_again(repository, capsys):
    make_record(repository, creator="Ng and Berg")
    RuleSet.objects.create(repository=repository, rules=[SPLIT])
    call_command("reclean")
    assert "sample: 1 cleaned: 1 changed" in capsys.readouterr().out
