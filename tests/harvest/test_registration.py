import json
import socket
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from harvest import lifecycle
from harvest.forms import RepositoryForm
from harvest.models import Original, Record, Repository
from sp_portal.samples.provider import SampleRepository, dublin_core
from sp_portal.samples.server import Reply, SampleServer
from tests.harvest.source import Source, name, run_open_jobs

MODS = "http://www.loc.gov/mods/v3"


def add(*arguments):
    call_command("add_repository", *arguments, stdout=StringIO())
    return Repository.objects.latest("pk")


def put_both(source, number):
    mods = f'<mods xmlns="{MODS}"><titleInfo><title>MODS {number}</title></titleInfo></mods>'
    source.provider.formats |= {"mods": MODS, "odd": "urn:odd"}
    formats = {"oai_dc": dublin_core(title=f"Title {number}"), "mods": mods, "odd": '<odd xmlns="urn:odd"/>'}
    source.provider.put(name(number), formats)


def test_a_base_url_is_enough(source):
    source.provider.name, source.provider.sets = "Université de Nulle Part", {"a": "Articles"}
    source.provider.description = (
        '<s xmlns="urn:s"><UpdatePeriod>daily</UpdatePeriod><updateFrequency>4</updateFrequency></s>'
    )

    repository = add(source.server.url)

    assert (repository.name, repository.slug) == ("Université de Nulle Part", "universite-de-nulle-part")
    assert (repository.offered_sets, repository.primary_store.prefix) == ({"a": "Articles"}, "oai_dc")
    assert (repository.has_seconds, repository.declared_update_period) == (True, timedelta(hours=6))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(b"<html><title>Welcome</title><p></html>"), "HTTP 200 OK came with a web page (“Welcome”)"),
        (Reply(b"", 404), "HTTP 404 Not Found came with an empty reply"),
        (Reply(b'{"a": 1}'), "something that is not XML"),
        (Reply(b"<rss/>"), "an XML document whose root is rss"),
    ],
)
def test_a_wrong_url_says_what_came_back(source, reply, message):
    source.misbehave(lambda *_: reply)

    with pytest.raises(CommandError) as raised:
        add(source.server.url)

    assert message in str(raised.value)
    assert not Repository.objects.exists()


def test_a_port_with_no_server_is_named(transactional_db):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(CommandError, match=r"No connection to 127\.0\.0\.1:\d+: Connection refused"):
            add(f"http://127.0.0.1:{unused.getsockname()[1]}/oai")


@pytest.mark.parametrize(
    "url", ["example", "ftp://localhost/oai", "http://", "http://a:b@localhost/", "http://[", "http://a..b"]
)
def test_what_is_no_base_url_is_refused_unasked(db, url):
    assert "address" in RepositoryForm.of({"base_url": url}).problems()[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "b"], "no set “b”. Its sets: a"),
        (["--format", "marc"], "does not offer “marc”"),
        (["--format", "odd"], "no mapping for “odd”"),
        (["--update-period", "6"], "not a duration"),
        (["--slug", "no good"], "slug"),
    ],
)
def test_a_wrong_option_names_the_cause(source, arguments, message):
    source.provider.sets = {"a": "A"}
    put_both(source, 0)

    with pytest.raises(CommandError, match=message):
        add(source.server.url, *arguments)


def test_a_repository_is_not_registered_twice_by_accident(source):
    source.register()

    with pytest.raises(CommandError, match="registered already, as “test”"):
        add(source.server.url)


def test_each_format_has_a_store_and_the_primary_comes_first(source):
    for number in range(3):
        put_both(source, number)
    source.register(format="mods", other_formats="oai_dc odd")

    assert source.harvest().outcome == "complete"
    assert [arguments["metadataPrefix"] for arguments in source.asked("ListRecords")] == ["mods", "oai_dc", "odd"]
    assert (source.held[name(0)], Original.objects.count()) == ("MODS 0", 9)


def test_the_primary_format_changes_only_once_no_record_would_be_lost(source):
    put_both(source, 0)
    source.harvest()
    assert "would be lost" in RepositoryForm.of({"format": "mods"}, source.repository).problems()[0]
    source.change(other_formats="mods")
    source.harvest()

    source.change(format="mods", other_formats="")
    run_open_jobs()

    assert source.held == {name(0): "MODS 0"}
    assert [original.store.prefix for original in Original.objects.all()] == ["mods"]


def test_a_move_keeps_every_link(source):
    source.fill(15).harvest()
    ids = set(Record.objects.values_list("public_id", flat=True))
    with SampleServer(SampleRepository()) as server:
        moved = Source(server).fill(16)
        source.change(base_url=server.url)

        moved.assert_mirrored(run_open_jobs()[0])
    assert set(Record.objects.live().values_list("public_id", flat=True)) > ids


def test_retiring_leaves_tombstones_and_resuming_revives_them(source):
    source.fill(15).harvest()

    lifecycle.retire(source.repository)
    run_open_jobs()

    assert (Record.objects.filter(status="deleted").count(), source.repository.record_count) == (15, 0)
    lifecycle.resume(source.repository)
    source.assert_mirrored(run_open_jobs()[0])
    assert Record.objects.count() == 15


def test_export_records_writes_live_records_as_json_lines(source):
    source.provider.put(name(0), dublin_core(title="Über", language="ger", date="2001-02", identifier="doi:10.5555/AB"))
    source.put(1)
    source.harvest()
    source.provider.delete(name(1))
    source.harvest()

    call_command("export_records", repository="test", stdout=(out := StringIO()))

    [record] = map(json.loads, out.getvalue().splitlines())
    expected = {"title": "Über", "languages": ["deu"], "date": "2001-02", "year": 2001, "doi": "10.5555/ab"}
    assert record.items() >= (expected | {"repository": "test", "access": None, "creators": []}).items()


def test_a_dropped_format_is_not_harvested_and_can_be_chosen_again(source):
    put_both(source, 0)
    source.register(other_formats="mods")
    source.harvest()

    source.change(other_formats="")
    source.harvest()
    assert [arguments["metadataPrefix"] for arguments in source.asked("ListRecords")] == ["oai_dc"]
    source.change(other_formats="mods")
    run_open_jobs()

    assert Original.objects.count() == 2


def test_one_of_two_registrations_of_a_url_can_be_edited(source):
    source.register()
    source.register(slug="twin")

    assert source.change(name="Renamed").name == "Renamed"
