from contextlib import suppress
from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvest.oai import ranges
from harvest.oai.addresses import AddressRule
from harvest.oai.datestamps import format_datestamp
from harvest.oai.failures import BrokenReply
from harvest.oai.response import Response
from harvest.oai.seen import Seen, pack
from sp_portal.samples.provider import SampleRepository, dublin_core

TEXT = st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]) | st.sampled_from("&<>;#]"), min_size=1)
MOMENTS = st.datetimes(datetime(1990, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001


def page(*titles):
    repository = SampleRepository()
    for number, title in enumerate(titles):
        repository.put(str(number), dublin_core(title=title))
    return repository.respond({"verb": "ListRecords", "metadataPrefix": "oai_dc"})


def titles(body):
    return [item.metadata[0].text for item in Response(body, {"verb": "ListRecords"}).items]


@given(TEXT, st.sampled_from([b"&", b"\x00", b"&#1;", b"\xff", b"&nbsp;", b"&unknown;", b"< ", b"]]>"]))
def test_a_repair_leaves_sound_records_untouched(title, damage):
    body = page("DAMAGE", title).replace(b"DAMAGE", damage, 1)

    assert escape(title).encode() in body
    assert titles(body)[1] == title


@given(st.data())
def test_a_reply_cut_anywhere_is_never_taken_for_a_whole_one(data):
    body = page("One", "Two")

    with pytest.raises(BrokenReply):
        titles(body[: data.draw(st.integers(0, len(body) - 1))])


@given(st.integers(0, 1200), st.binary(max_size=8))
def test_any_damage_gives_both_records_or_a_clear_failure(position, damage):
    body = page("One", "Two")

    with suppress(BrokenReply):
        assert len(Response(body[:position] + damage + body[position:], {"verb": "ListRecords"}).items) == 2


@given(st.lists(MOMENTS | st.none(), min_size=2, max_size=2), st.lists(MOMENTS, max_size=5), MOMENTS, st.booleans())
def test_split_ranges_cover_exactly_the_whole(bounds, sample, moment, with_time):
    def spelled(moment):
        return format_datestamp(moment, with_time) if moment else ""

    def covers(start, until):
        return start <= spelled(moment) <= (until or "9")

    whole = tuple(map(spelled, bounds))
    parts = ranges.split(*whole, list(map(spelled, sample)), with_time)

    assert whole not in parts
    assert not parts or covers(*whole) == any(covers(*part) for part in parts)


def test_a_repository_that_ignores_dates_is_not_split():
    long_before = format_datestamp(datetime(2020, 1, 1, tzinfo=UTC) - timedelta(days=9))

    assert ranges.split("2020-01-01", "", [long_before], with_time=False) == []


@given(st.lists(st.lists(st.integers(0, 50) | st.integers(0, 2**64 - 1), max_size=20), max_size=10))
def test_seen_behaves_as_a_set(pages):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("harvest.oai.seen._MERGE_AT", 7)
        seen, model = Seen(), set()
        for keys in pages:
            assert seen.add(keys) == len(set(keys) - model)
            model |= set(keys)

    assert seen.fingerprint == Seen(b"".join(map(pack, pages))).fingerprint
    assert len(seen) == len(model)


@pytest.mark.parametrize(
    ("home", "host", "port", "address", "is_allowed"),
    [
        (None, "any.example", 80, "93.184.215.14", True),
        (None, "any.example", 80, "127.0.0.1", False),
        (None, "any.example", 80, "100.64.0.1", False),
        (None, "any.example", 80, "fe80::1", False),
        (None, "any.example", 80, "::ffff:10.0.0.1", False),
        (None, "any.example", 80, "64:ff9b::10.0.0.1", False),
        ("http://own.example/oai", "own.example", 80, "10.0.0.1", True),
        ("http://own.example/oai", "own.example", 443, "10.0.0.1", True),
        ("https://own.example/oai", "own.example", 80, "10.0.0.1", False),
        ("http://own.example/oai", "own.example", 5432, "10.0.0.1", False),
        ("http://own.example/oai", "other.example", 80, "10.0.0.1", False),
    ],
)
def test_a_private_address_is_open_only_as_the_repositorys_own(home, host, port, address, is_allowed):
    assert AddressRule(home).allows(host, port, address) == is_allowed
