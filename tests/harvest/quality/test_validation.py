import csv
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from harvest.harvesting.requests import request_harvest
from harvest.quality.models import Findings, Validation
from harvest.quality.requests import request_validation
from harvest.quality.takedowns import take_down
from sp_portal.samples.provider import dublin_core
from sp_portal.samples.server import Reply
from tests.factories import make_repository, run_job
from tests.harvest.metadata.records import OPENAIRE
from tests.harvest.metadata.test_guidelines import SOUND

pytestmark = pytest.mark.django_db


@pytest.fixture
def source(server):
    """Twenty-five records, of which the first five have a wrong date."""
    server.repository.sets = {"openaire": "OpenAIRE"}
    for number in range(25):
        fields = SOUND | ({"date": "=spring"} if number < 5 else {})
        server.repository.put(
            f"oai:r.example:{number}", dublin_core(**fields), timezone.now() - timedelta(days=number), ["openaire"]
        )
    return server


@pytest.fixture
def harvested(transactional_db, source):
    repository = make_repository(base_url=source.url, is_private=True)
    run_job(request_harvest(repository))
    repository.refresh_from_db()
    return repository


def validate(server, profile="openaire3", repository=None, **fields):
    validation = request_validation(profile, repository, base_url=server.url, is_private=True, **fields)
    run_job(validation.job)
    return Validation.objects.get(pk=validation.pk)


def failed(validation):
    return {name for name, verdict in validation.endpoint_verdicts.items() if isinstance(verdict, str)}


def test_a_repository_is_validated_in_the_browser_before_it_is_registered(source, admin_client, run_jobs):
    started = admin_client.post(
        "/quality/validate/", {"target": source.url, "profile": "openaire3", "sample_size": 100}
    )
    assert "Waiting for a worker" in admin_client.get(started.url).text
    run_jobs()
    text = admin_client.get(started.url).text
    assert all(part in text for part in ["fails in 5 of 25", "oai:r.example:0", "=spring", "as YYYY, YYYY-MM or"])


def test_a_sound_endpoint_gets_only_advice(source):
    assert failed(validate(source)) == {"batch-size", "self-description"}


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        (b">2.0<", b">1.1<", "protocol"), (b"samples@example.org", b"nobody", "admin-email"),
        (b"persistent", b"no", "deletions"), (b"Z</datestamp>", b"+00:00</datestamp>", "datestamps"),
        (b"badVerb", b"badArgument", "bad-verb"), (b"On tides.", b"Salt & tides", "well-formed"),
        (b"<setSpec>openaire", b"<setSpec>OpenAIRE", "set"),
        (b"<resumptionToken ", b'<resumptionToken expirationDate="2001-01-01T00:00:00Z" ', "token-lifetime"),
    ],
)  # fmt: skip
def test_a_fault_in_replies_fails_its_check(source, old, new, check):
    source.answer = lambda request: Reply(source.repository.respond(request.arguments).replace(old, new))
    assert failed(validate(source)) == {"batch-size", "self-description", check}


def test_an_endpoint_that_ignores_dates_is_found_out(source):
    def answer(request):
        return Reply(
            source.repository.respond({k: v for k, v in request.arguments.items() if k not in ("from", "until")})
        )

    source.answer = answer
    assert {"by-day", "by-second", "empty-list"} <= failed(validate(source))


def test_a_list_that_never_moves_on_is_reported_and_ends(source):
    first = {"verb": "ListRecords", "metadataPrefix": "oai_dc"}
    source.answer = lambda request: Reply(
        source.repository.respond(first if "resumptionToken" in request.arguments else request.arguments)
    )
    validation = validate(source)
    assert "resumption" in failed(validation)
    assert validation.records == 10


def test_a_sample_is_as_large_as_asked(source):
    assert validate(source, sample_size=12).records == 12


def test_only_the_guidelines_set_is_judged(source, harvested):
    source.repository.put("oai:r.example:outside", dublin_core(title="Minutes"))
    run_job(request_harvest(harvested))
    assert [validate(source).records, validate(source, repository=harvested).records] == [25, 25]
    assert validate(source, "driver", harvested).records == 26


def test_a_harvested_repository_is_judged_from_its_store_without_holding_up_harvests(source, harvested):
    validation = validate(source, repository=harvested, sample_size=1)
    assert (validation.is_from_store, validation.records, validation.records_with_errors) == (True, 25, 5)
    assert (validation.job.repository, validation.job.endpoint) == (None, "")


def test_openaire_4_is_judged_on_its_own_format(source):
    assert "metadata-format" in failed(without := validate(source, "openaire4"))
    source.repository.formats["oai_openaire"] = "http://namespace.openaire.eu/schema/oaire/"
    source.repository.put("oai:r.example:0", {"oai_dc": dublin_core(**SOUND), "oai_openaire": OPENAIRE})
    assert without.score < 25 and validate(source, "openaire4").score > 95


def test_the_report_shows_the_trend_from_before_registration(source, admin_client):
    first = validate(source)
    for number in range(5):
        source.repository.put(f"oai:r.example:{number}", dublin_core(**SOUND), sets=["openaire"])
    second = validate(source, repository=make_repository(base_url=source.url, is_private=True))
    response = admin_client.get(second.get_absolute_url())
    assert response.context["trend"] == [first, second]
    assert response.context["change"] > 0
    assert f"{second.score:.1f}" in admin_client.get("/quality/").text


def test_the_csv_has_every_failure_and_no_formula(source, admin_client):
    response = admin_client.get(f"{validate(source).get_absolute_url()}failures.csv?check=date")
    rows = list(csv.DictReader(b"".join(response.streaming_content).decode().splitlines()))
    assert [(row["oai_identifier"], row["value"]) for row in rows] == [
        (f"oai:r.example:{n}", "'=spring") for n in range(5)
    ]


def test_only_the_latest_runs_keep_their_findings(source):
    runs = [validate(source) for _ in range(4)]
    assert [run.findings.exists() for run in runs] == [False, True, True, True]


def test_an_erased_record_is_quoted_in_no_report(source, harvested):
    validate(source)
    validate(source, repository=harvested)
    take_down(harvested.records.get(oai_identifier="oai:r.example:0"), "Asked", erase=True)
    assert [len(batch.read()) for batch in Findings.objects.all()] == [4, 4]


def test_a_web_page_gets_a_cause_and_no_score(server, admin_client):
    server.answer = lambda request: Reply(b"<html><title>Welcome</title></html>")
    validation = validate(server)
    assert validation.score is None
    assert "a web page (“Welcome”)" in admin_client.get(validation.get_absolute_url()).text


def test_a_private_address_needs_the_right_to_register(source, staff):
    response = staff("add_validation").post(
        "/quality/validate/", {"target": source.url, "profile": "driver", "sample_size": 1}
    )
    assert "This address is private" in response.text
    assert not Validation.objects.exists()


def test_a_sweep_renews_an_old_validation(source, harvested):
    validate(source, repository=harvested)
    run_job(request_harvest(harvested, sweep=True))
    assert Validation.objects.update(created_at=timezone.now() - timedelta(days=7)) == 1
    run_job(request_harvest(harvested, sweep=True))
    assert Validation.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_the_command_reports_and_fails_on_errors(source, capsys, tmp_path):
    with pytest.raises(CommandError, match="not met: 1"):
        call_command("validate", source.url, csv=tmp_path / "report.csv")
    assert "Has a date of publication: fails in 5 of 25" in capsys.readouterr().out
    assert (tmp_path / "report.csv").read_text().count("spring") == 5


def test_the_command_names_an_unknown_slug():
    with pytest.raises(CommandError, match="No repository has the slug “nowhere”"):
        call_command("validate", "nowhere")
