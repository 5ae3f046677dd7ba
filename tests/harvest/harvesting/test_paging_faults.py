import itertools
import random
import re
from base64 import urlsafe_b64encode

import pytest

from harvest.models import Retry
from sp_portal.samples.server import Reply
from tests.harvest.source import LONG_AGO, is_list, name, offset

TOKEN = re.compile(rb"(<resumptionToken[^>]*>)([^<]*)")
WHOLE_TOKEN = re.compile(rb"<resumptionToken.*</resumptionToken>")
SIZE = re.compile(rb' completeListSize="\d+"')


def test_f01_an_expired_token_restarts_the_list(source):
    source.fill(35).fail(1, source.error("badResumptionToken"), when=lambda request: offset(request) == 20)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs == {"list restarted": 1}
    assert job.added == 35


def test_f01_tokens_that_always_expire_are_outrun_by_splitting_dates(source):
    source.fill(95).misbehave(lambda request, _: source.error("badResumptionToken") if offset(request) >= 20 else None)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs["dates split"]


def test_f01_a_list_that_cannot_be_finished_keeps_its_pages_and_no_watermark(source):
    for number in range(35):
        source.put(number, at=LONG_AGO)
    source.misbehave(lambda request, _: source.error("badResumptionToken") if offset(request) >= 20 else None)

    job = source.harvest()

    assert (job.status, job.outcome, len(source.held), source.watermarks) == ("failed", "incomplete", 20, {})
    assert "badResumptionToken" in job.problem


def test_f02_a_token_is_trimmed_and_encoded_once(source):
    def odd_tokens(request, _):
        arguments = dict(request.arguments)
        if "resumptionToken" in arguments:
            assert arguments["resumptionToken"].startswith("a+b &%2F=")
            arguments["resumptionToken"] = arguments["resumptionToken"][9:]
        body = source.provider.respond(arguments)
        return TOKEN.sub(lambda match: match[1] + (match[2] and b"\n  a+b &amp;%2F=" + match[2] + b" \n"), body)

    source.fill(25).misbehave(odd_tokens)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs == {}


def test_f03_pages_that_repeat_for_ever_end_as_incomplete(source):
    def first_page(request, _):
        if is_list(request):
            return source.provider.respond({"verb": request.arguments["verb"], "metadataPrefix": "oai_dc"})
        return None

    source.fill(25).misbehave(first_page)

    job = source.harvest()

    assert (job.outcome, len(source.held), source.watermarks) == ("incomplete", 10, {})
    assert "without bringing any new record" in job.problem


def test_f04_empty_pages_with_tokens_are_followed(source):
    count = itertools.count()

    def empty_pages(request, _):
        if offset(request) == 10 and next(count) < 60:
            token = request.arguments["resumptionToken"].encode()
            return source.provider.envelope(b"<ListRecords><resumptionToken>%b</resumptionToken></ListRecords>" % token)
        return None

    source.fill(25).misbehave(empty_pages)

    source.assert_mirrored(source.harvest())
    assert len(source.asked("ListRecords")) == 63


def test_f05_a_list_may_end_with_no_token_element(source):
    source.fill(25).misbehave(lambda request, body: WHOLE_TOKEN.sub(b"", body) if offset(request) == 20 else None)

    source.assert_mirrored(source.harvest())
    assert len(source.requests) == 3


def test_f05_a_last_token_may_lead_to_no_records(source):
    beyond = urlsafe_b64encode(b'[30, "oai_dc", "", "", ""]')
    source.fill(30).misbehave(lambda _, body: body.replace(b'"></resumptionToken', b'">%b</resumptionToken' % beyond))

    source.assert_mirrored(source.harvest())
    assert len(source.requests) == 4


def test_f05_no_records_match_in_mid_list_is_not_believed(source):
    count = itertools.count()

    def stops_once(request, body):
        return source.error("noRecordsMatch") if offset(request) == 10 and not next(count) else SIZE.sub(b"", body)

    source.fill(25).misbehave(stops_once)

    source.assert_mirrored(source.harvest())


def test_f06_a_list_that_stops_early_is_listed_again(source):
    count = itertools.count()
    source.fill(35).misbehave(
        lambda request, body: WHOLE_TOKEN.sub(b"", body) if offset(request) == 10 and not next(count) else None
    )

    source.assert_mirrored(source.harvest())


def test_f06_a_capped_list_is_completed_by_date_ranges(source):
    source.fill(95).misbehave(lambda request, body: TOKEN.sub(rb"\1", body) if offset(request) >= 10 else None)

    source.assert_mirrored(source.harvest())


def test_f06_a_count_that_is_too_low_does_not_stop_the_list(source):
    source.fill(35).rewrite(b'completeListSize="35"', b'completeListSize="12"')

    source.assert_mirrored(source.harvest())


def test_f06_two_equal_listings_outrank_a_count_that_is_too_high(source):
    source.fill(35).misbehave(lambda _, body: SIZE.sub(b' completeListSize="500"', body))

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs["list size overstated"]


def test_f06_a_list_cut_short_with_no_count_deletes_nothing(source):
    source.fill(60).harvest()
    before = source.watermarks
    source.misbehave(lambda request, body: WHOLE_TOKEN.sub(b"", body) if offset(request) else SIZE.sub(b"", body))

    job = source.sweep()

    assert (job.outcome, len(source.held), source.watermarks) == ("incomplete", 60, before)
    assert "leaves out 40 records" in job.problem


def test_f07_an_unstable_order_loses_nothing(source):
    shuffle = random.Random(7).shuffle

    def reshuffled(request, _):
        for entries in source.provider._lists.values():
            shuffle(entries)

    source.fill(45).misbehave(reshuffled)

    source.assert_mirrored(source.harvest())
    source.assert_mirrored(source.sweep())


def test_f07_a_record_skipped_through_a_live_edit_is_not_deleted(source):
    def shifts(request, body):
        if offset(request) == 10 and name(0) in source.provider.entries:
            source.provider.forget(name(0))
            body = source.provider.respond(request.arguments)
        return SIZE.sub(b"", body)

    source.fill(25).harvest()
    source.misbehave(shifts)

    job = source.sweep()

    assert (job.outcome, job.deleted) == ("complete", 0)
    assert job.repairs["left out of the list, but live"] == 1


def test_f08_a_record_that_breaks_its_page_costs_only_itself(source):
    source.fill(35).misbehave(lambda _, body: Reply(b"Oops", 500) if b"Title 13<" in body else None)

    job = source.harvest()

    assert (job.status, job.outcome, len(source.held)) == ("done", "partial", 34)
    assert Retry.objects.get().oai_identifier == name(13)
    assert name(13) in job.problem


def test_f08_a_record_that_breaks_both_kinds_of_list_is_cornered_by_dates(source):
    source.fill(35).misbehave(lambda _, body: Reply(b"Oops", 500) if b"oai:test:13<" in body else None)

    job = source.harvest()

    assert (job.outcome, len(source.held), source.watermarks) == ("incomplete", 34, {})


def test_a_long_list_is_split_and_not_fetched_record_by_record(source, monkeypatch):
    monkeypatch.setattr("harvest.oai.listing.SINGLES_BEFORE_SPLITTING", 5)
    source.fill(300).misbehave(lambda _, body: body.replace(b"Title 13<", b"<b>Title 13<"))

    source.harvest()

    assert len(source.held) == 299
    assert len(source.asked("GetRecord")) < 80


def test_a_repository_whose_lists_all_fail_is_not_pestered(source):
    source.fill(35).fail(10**6, Reply(b"Oops", 500))

    job = source.harvest()

    assert job.outcome == "incomplete"
    assert len(source.requests) <= 40


def test_f07_an_unstable_order_with_no_count_is_betrayed_by_its_repeats(source):
    shuffle = random.Random(7).shuffle

    def reshuffled(_, body):
        for entries in source.provider._lists.values():
            shuffle(entries)
        return SIZE.sub(b"", body)

    source.fill(45).misbehave(reshuffled)

    source.assert_mirrored(source.harvest())


@pytest.mark.parametrize("token", [b"bad", urlsafe_b64encode(b'[0, "oai_dc", "", "", ""]')])
def test_a_list_that_is_whole_but_never_ends_properly_is_complete(source, token):
    source.fill(25).rewrite(b'"></resumptionToken', b'">%b</resumptionToken' % token)

    source.assert_mirrored(source.harvest())


def test_a_repository_that_fails_on_any_date_is_listed_whole(source):
    source.fill(15).harvest()
    source.put(15)
    source.fail(999, Reply(b"Oops", 500), when=lambda request: "from" in request.arguments)

    source.assert_mirrored(source.harvest())
