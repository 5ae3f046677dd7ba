import pytest
import zstandard
from django.core.management import CommandError

from harvest.models import LogPosition, Original, Record, Repository
from search.index import status
from search.indexer import catch_up
from sp_portal.operations import doctor
from tests.factories import delete_record, make_record, make_repository


@pytest.fixture
def record(transactional_db):
    repository = make_repository()
    delete_record(make_record(repository, title="Gone"))
    made = make_record(repository, title="Coral")
    catch_up()
    return made


def findings():
    return [line for examine in doctor.EXAMINATIONS.values() for line in examine()]


def test_a_sound_portal_is_left_alone(run, record):
    assert {line.split()[-1] for line in run("doctor").splitlines()} == {"ok", "well."}


def test_an_index_that_is_merely_behind_is_sound(record):
    make_record(record.repository, title="Kelp")
    delete_record(record)

    assert list(doctor.examine_index()) == []


@pytest.mark.parametrize(
    ("model", "damage", "finding"),
    [
        (Original, {"compressed": b"noise"}, "Originals that do not match their checksum: 2"),
        (Original, {"compressed": zstandard.compress(b"<other/>")}, "Originals that do not match their checksum: 2"),
        (Original, {"is_deleted": True}, "Live records that have no original: 1"),
        (Original, {"is_deleted": False}, "Originals that have no live record: 1"),
        (Record, {"encoded": b"{"}, "Records that cannot be read: 1"),
        (Record, {"encoded": b"{}"}, "Withdrawn records that still hold a description: 1"),
        (Record, {"status": "erased", "encoded": b""}, "Erased records that still have an original: 2"),
        (Record, {"last_change": 2**60}, "Records have changes beyond the end"),
        (LogPosition, {"number": 2**60}, "is beyond the end"),
    ],
)
def test_damage_is_named(record, model, damage, finding):
    model.objects.update(**damage)

    assert any(finding in line for line in findings())


def test_damage_that_it_cannot_repair_fails_the_command(run, record):
    record.originals.all().delete()

    with pytest.raises(CommandError, match="Not all is well"):
        run("doctor")


def test_a_wrong_count_is_repaired(run, record):
    Repository.objects.update(record_count=7)

    assert "sample is said to have 7 records" in run("doctor")
    assert Repository.objects.get().record_count == 1


def test_a_record_that_the_index_lacks_is_found_and_put_in(run, record, client):
    lost = make_record(record.repository, title="Kelp")
    Record.objects.filter(pk=lost.pk).update(status="deleted", encoded=b"")
    catch_up()
    Record.objects.filter(pk=lost.pk).update(status="live", encoded=lost.encoded)
    with pytest.raises(CommandError):
        run("doctor", "--no-repair")

    assert f"should not hold: 1, such as {lost.public_id}" in run("doctor")
    assert client.get("/api/v1/search?q=kelp").json()["total"] == 1


def test_copies_of_one_work_are_expected_once_even_while_they_regroup(record):
    about = {"title": "A survey of coral reefs in the Red Sea", "creator": "Haddad, Rana", "date": "2020"}
    first, _, _ = (make_record(make_repository(slug), identifier="doi:10.1234/reef", **about) for slug in "abc")
    catch_up()
    assert len(list(status.held_ids())) == 2
    assert list(doctor.examine_index()) == []

    delete_record(first)
    assert list(doctor.examine_index()) == []
    catch_up()
    assert list(doctor.examine_index()) == []


def test_a_lost_index_is_built_again(run, record):
    status.discard_all()

    assert "rebuilding" in run("doctor")
    assert list(doctor.examine_index()) == []
