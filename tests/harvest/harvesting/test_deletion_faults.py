import itertools
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from harvest.harvesting.requests import request_harvest
from harvest.jobs.queue import claim
from harvest.jobs.runner import run_until_closed
from harvest.models import Job, Record, Removal, Retry, Worker
from harvest.removals import decide
from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import Reply, SampleServer
from tests.harvest.source import Source, name, offset, run_open_jobs

TOMBSTONE = (
    b'<record><header status="deleted"><identifier>oai:test:2</identifier>'
    b"<datestamp>2020-02-02T00:00:00Z</datestamp></header></record>"
)


def asks_for_one(request):
    return request.arguments["verb"] == "GetRecord"


def test_f34_a_sweep_deletes_what_vanished_and_leaves_a_tombstone(source):
    source.fill(25).harvest()
    source.provider.forget(name(7))

    source.assert_mirrored(source.sweep())
    tombstone = Record.objects.get(status="deleted")
    assert (tombstone.oai_identifier, tombstone.changes.latest("id").cause) == (name(7), "missing")


@pytest.mark.parametrize("code", ["idDoesNotExist", "badVerb"])
def test_f34_a_second_listing_confirms_where_get_record_is_useless(source, code):
    source.fill(25).harvest()
    source.provider.forget(name(7))
    source.fail(99, source.error(code), when=asks_for_one)

    source.assert_mirrored(source.sweep())
    assert len(source.asked("ListIdentifiers")) == 3


def test_f34_a_get_record_that_denies_everything_deletes_no_skipped_record(source):
    def denies_and_skips(request, body):
        if asks_for_one(request):
            return source.error("idDoesNotExist")
        skipped = source.provider.entries[name(7)].render("oai_dc")
        return re.sub(rb' completeListSize="\d+"', b"", body).replace(skipped, b"")

    source.fill(25).harvest()
    source.misbehave(denies_and_skips)

    source.sweep()

    assert len(source.held) == 25


def test_f35_an_empty_sweep_is_held_however_small_the_repository(source):
    source.fill(3).harvest()
    source.misbehave(lambda request, _: source.error("idDoesNotExist" if asks_for_one(request) else "noRecordsMatch"))

    job = source.sweep()

    assert (job.outcome, len(source.held), Removal.objects.get().status) == ("held", 3, "held")


def test_f35_mass_deletions_are_held_while_harvesting_goes_on(source):
    source.fill(40).harvest()
    for number in range(20):
        source.provider.delete(name(number))
    source.put(40)

    job = source.harvest()

    assert (job.outcome, len(source.held), Removal.objects.get().size) == ("held", 41, 20)


def test_f36_a_record_that_left_the_set_is_deleted(source):
    source.provider.sets = {"a": "A", "a:b": "Within A", "c": "C"}
    source.fill(5, sets=["a:b"]).register(sets="a")
    source.harvest()
    source.put(2, sets=["c"])

    assert source.sweep().deleted == 1
    assert name(2) not in source.held


def test_f37_a_deleted_identifier_returns_under_its_old_id_with_a_new_datestamp(source):
    source.fill(5).harvest()
    source.provider.delete(name(2))
    source.harvest()
    tombstone = Record.objects.get(status="deleted")
    source.put(2, "Another work")

    source.assert_mirrored(source.harvest())
    assert Record.objects.live().get(public_id=tombstone.public_id).changed_at > tombstone.changed_at


@pytest.mark.parametrize("place", [b"<ListRecords>", b"</ListRecords>"])
@pytest.mark.parametrize("get_record_works", [True, False])
def test_f38_live_wins_over_deleted_in_either_order(source, place, get_record_works):
    def both(request, body):
        if asks_for_one(request) and not get_record_works:
            return Reply(b"", 500)
        return body.replace(place, TOMBSTONE + place if b"/" in place else place + TOMBSTONE)

    source.fill(5).misbehave(both)

    source.assert_mirrored(source.harvest())


def test_f38_unless_get_record_says_deleted(source):
    def both(request, body):
        if asks_for_one(request) and request.arguments["identifier"] == name(2):
            return source.provider.envelope(b"<GetRecord>%b</GetRecord>" % TOMBSTONE)
        return body.replace(b"<ListRecords>", b"<ListRecords>" + TOMBSTONE)

    source.fill(5).misbehave(both)

    source.harvest()

    assert source.held.keys() == source.offered.keys() - {name(2)}


def test_f38_a_recent_tombstone_does_not_delete_its_older_live_twin(source):
    source.fill(5).harvest()
    only_the_tombstone = source.provider.envelope(b"<ListRecords>%b</ListRecords>" % TOMBSTONE)
    source.fail(1, only_the_tombstone)

    source.assert_mirrored(source.harvest())


def test_f39_changed_identifiers_are_flagged_and_the_old_retired_on_approval(source):
    source.fill(30).harvest()
    for number in range(30):
        source.provider.forget(name(number))
        source.put(100 + number)

    source.sweep()
    removal = Removal.objects.get()

    assert len(source.held) == 60
    assert "identifiers may have changed" in removal.reason
    decide(removal, Removal.Status.APPROVED)
    source.assert_mirrored(run_open_jobs()[0])


def test_f39_a_flood_of_new_identifiers_brings_the_sweep_forward(source):
    source.fill(20).harvest()
    for number in range(30):
        source.put(100 + number)

    source.harvest()

    assert source.repository.sweep_due_at <= timezone.now()


def test_f40_identity_is_the_repository_and_the_exact_identifier(source):
    source.provider.sets = {"a": "A", "b": "B"}
    source.put("x", "Lower", sets=["a", "b"])
    source.put("X", "Upper", sets=["b"])
    source.register(sets="a b")
    with SampleServer(SampleRepository()) as server:
        other = Source(server, "other")
        other.put("x", "Elsewhere")

        other.assert_mirrored(other.harvest())
    source.assert_mirrored(source.harvest())
    assert Record.objects.count() == 3


def test_f41_a_crashed_run_is_taken_over(source):
    job = request_harvest(source.fill(25).repository)
    silent = Worker.objects.create(role="runner", host="gone", pid=1, seen_at=timezone.now() - timedelta(minutes=5))
    claim(job, silent)

    source.assert_mirrored(run_until_closed([job])[0])
    assert not Worker.objects.exists()


def test_f41_a_failed_run_is_resumed_from_its_checkpoint(source):
    source.fill(45).register()
    source.misbehave(lambda *_: Reply(b"Down", 500) if len(source.requests) > 3 else None)
    assert source.harvest().status == Job.Status.FAILED
    source.heal()
    source.put(0, "Edited meanwhile")

    source.assert_mirrored(job := source.harvest())
    assert [offset(request) for request in source.requests] == [30, 40, 0]
    assert (job.received, job.added, job.updated) == (45 + 1, 15, 1)  # the whole list, and then the edit


def test_f42_a_run_with_failed_records_is_partial_until_a_retry_succeeds(source):
    source.fill(15).misbehave(lambda _, body: body.replace(b"Title 3<", b"<i>Title 3<"))
    assert source.harvest().outcome == "partial"
    source.heal()

    source.assert_mirrored(source.harvest())
    assert not Retry.objects.exists()


def test_f43_each_set_has_a_watermark_and_a_change_resets_them(source):
    source.provider.sets = {"a": "A", "b": "B", "c": "C"}
    for number, spec in zip(range(9), itertools.cycle("abc")):
        source.put(number, at=timezone.now() - timedelta(days=99), sets=[spec])
    source.register(sets="a b")
    source.harvest()
    assert source.watermarks.keys() == {"a", "b"}

    source.change(sets="b c")
    source.harvest()

    assert source.watermarks.keys() == {"b", "c"}
    assert source.held.keys() == {name(number) for number in range(9) if number % 3}


@pytest.mark.parametrize("answers_before", [0, 1])
def test_an_outage_that_begins_in_mid_sweep_deletes_nothing(source, answers_before):
    count = itertools.count()

    def reindexing(request, body):
        if asks_for_one(request):
            return None if next(count) < answers_before else source.error("idDoesNotExist")
        if offset(request) == 40 or request.arguments["verb"] == "ListIdentifiers":
            verb = request.arguments["verb"].encode()
            return source.provider.envelope(b"<%b/>" % verb)
        return re.sub(rb' completeListSize="\d+"', b"", body)

    source.fill(45).harvest()
    source.misbehave(reindexing)

    assert (source.sweep().outcome, len(source.held)) == ("incomplete", 45)


def test_a_set_that_headers_never_name_is_no_proof_of_leaving(source):
    source.provider.sets = {"driver": "A filter"}
    source.fill(5, sets=["driver"]).register(sets="driver")
    source.misbehave(
        lambda _, body: body.replace(b">driver<", b">col_1<").replace(b"<ListRecords>", b"<ListRecords>" + TOMBSTONE)
    )

    source.assert_mirrored(source.harvest())


@pytest.mark.parametrize("status", [403, 503])
def test_one_refused_record_does_not_stop_the_harvest(source, status):
    source.fill(5).harvest()
    source.provider.delete(name(2))
    source.fail(99, Reply(b"", status), when=lambda request: request.arguments.get("identifier") == name(2))

    source.assert_mirrored(source.harvest())


def test_checks_that_fail_do_not_keep_later_harvests_from_listing(source):
    source.fill(5).harvest()
    source.provider.delete(name(2))
    source.fail(99, Reply(b"", 403), when=lambda request: request.arguments["verb"] != "ListRecords")
    source.harvest()
    source.put(5)

    assert source.harvest().added == 1
