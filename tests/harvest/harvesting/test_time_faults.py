import re
from datetime import UTC, datetime, timedelta

import pytest

from harvest.models import LogHead, Original
from sp_portal.samples.provider import DAYS, stamp
from tests.harvest.source import LONG_AGO, name, offset


def ago(**units):
    return datetime.now(UTC) - timedelta(**units)


def with_response_date(body, moment):
    return re.sub(rb"<responseDate>[^<]*", b"<responseDate>" + stamp(moment).encode(), body)


def test_an_incremental_harvest_asks_only_for_what_is_new(source):
    source.fill(25).harvest()
    source.put(3, "Edited")
    source.put(25)
    source.provider.delete(name(4))

    job = source.harvest()

    source.assert_mirrored(job)
    assert (job.received, job.added, job.updated, job.deleted) == (3, 1, 1, 1)


def test_f26_day_granularity_is_asked_in_days_with_a_day_of_overlap(source):
    source.provider.granularity = DAYS
    source.fill(5).harvest()
    since = datetime.fromisoformat(source.watermarks[""]) - timedelta(days=1)
    source.put(5)

    source.assert_mirrored(source.harvest())
    assert source.asked("ListRecords")[0]["from"] == f"{since:%Y-%m-%d}"


def test_f27_the_watermark_is_the_first_pages_response_date(source):
    first = ago(hours=3).replace(microsecond=0)
    source.fill(25).put(3, at=ago(days=-400))
    source.misbehave(lambda request, body: None if offset(request) else with_response_date(body, first))

    source.harvest()

    assert datetime.fromisoformat(source.watermarks[""]) == first


def test_f28_a_clock_that_runs_ahead_hides_nothing(source):
    source.fill(5).misbehave(lambda _, body: with_response_date(body, ago(days=-3)))
    source.harvest()
    source.put(5, at=ago(hours=12))

    source.assert_mirrored(source.harvest())
    assert "until" not in source.asked("ListRecords")[0]


def test_f29_the_overlap_catches_a_record_that_appears_late(source):
    source.fill(5).register(overlap="3d")
    source.harvest()
    source.put(5, at=ago(days=2))

    source.assert_mirrored(source.harvest())


def test_f30_a_sweep_finds_backdated_loads_and_edits(source):
    source.fill(25).harvest()
    source.put(3, "Edited in silence", at=LONG_AGO + timedelta(hours=3))
    source.put(25, at=LONG_AGO)

    assert source.harvest().received == 0
    source.assert_mirrored(source.sweep())


def test_f31_new_datestamps_on_the_same_content_change_nothing_here(source):
    source.fill(25).harvest()
    changes = LogHead.current()
    for number in range(25):
        source.put(number)

    job = source.harvest()

    assert (job.received, job.updated, LogHead.current()) == (25, 0, changes)
    assert not Original.objects.filter(datestamp__startswith="2020").exists()


@pytest.mark.parametrize("datestamp", [b"", b"2020-01-01T00:00:00.123456789Z", b"2020-01-01 00:00+01:00", b"never"])
def test_f32_an_odd_datestamp_does_not_cost_the_record(source, datestamp):
    source.fill(5).rewrite(b"<datestamp>2020-01-01T00:00:00Z", b"<datestamp>" + datestamp)

    source.assert_mirrored(source.harvest())


def test_f33_the_first_harvest_ignores_the_earliest_datestamp(source):
    source.fill(5).rewrite(b"<earliestDatestamp>2020", b"<earliestDatestamp>2026")

    source.assert_mirrored(source.harvest())
    assert source.asked("ListRecords") == [{"verb": "ListRecords", "metadataPrefix": "oai_dc"}]
