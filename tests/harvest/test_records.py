import pytest

from harvest.intake import edits_from_originals
from harvest.models import Change, LogHead, Record
from harvest.quality.cleaners import cleaner_for
from harvest.records import Edit, write_records
from sp_portal.samples.provider import dublin_core
from tests.factories import delete_record, make_record, make_repository, store_xml

pytestmark = pytest.mark.django_db


def history(record):
    return list(record.changes.order_by("id").values_list("kind", flat=True))


def set_status(record, status, cause):
    write_records(record.repository, [Edit(record.public_id, record.oai_identifier, status)], cause)


def test_a_record_keeps_its_id_through_edits_deletion_and_revival():
    repository = make_repository()
    first = make_record(repository, "oai:x:1", title="One")
    make_record(repository, "oai:x:1", title="Two")
    delete_record(first)
    last = make_record(repository, "oai:x:1", title="Two")

    assert (last.pk, last.public_id, last.description.title) == (first.pk, first.public_id, "Two")
    assert history(last) == ["added", "updated", "removed", "restored"]
    repository.refresh_from_db()
    assert repository.record_count == 1


def test_the_log_is_numbered_without_gaps():
    repository = make_repository()
    for title in "ABA":
        store_xml(repository.primary_store, {f"oai:x:{n}": dublin_core(title=title) for n in range(3)})

    assert list(Change.objects.order_by("id").values_list("id", flat=True)) == list(range(1, 10))
    assert LogHead.current() == 9


def test_cleaning_again_with_the_same_result_logs_nothing():
    record = make_record(make_repository(), title="Same")
    write_records(
        record.repository,
        edits_from_originals(record.repository, [record.pk], cleaner_for(record.repository)),
        Change.Cause.CLEANING,
    )

    assert history(record) == ["added"]


def test_a_withdrawn_record_holds_no_description():
    record = make_record(make_repository(), title="Secret")
    delete_record(record)

    assert Record.objects.get().description.title is None


def test_a_record_taken_down_stays_down_until_put_back():
    repository = make_repository()
    record = make_record(repository, "oai:x:1", title="One")
    set_status(record, "down", Change.Cause.TAKE_DOWN)

    assert make_record(repository, "oai:x:1", title="Two").status == "down"
    write_records(
        repository, edits_from_originals(repository, [record.pk], cleaner_for(repository)), Change.Cause.PUT_BACK
    )
    assert Record.objects.live().get().description.title == "Two"


def test_an_erased_original_is_not_stored_again():
    repository = make_repository()
    record = make_record(repository, "oai:x:1", title="One")
    set_status(record, "erased", Change.Cause.TAKE_DOWN)
    record.originals.all().delete()

    assert not make_record(repository, "oai:x:1", title="One").originals.exists()
