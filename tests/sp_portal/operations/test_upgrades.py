import pytest

from harvest.metadata.description import Description
from harvest.models import Job, Record
from sp_portal.operations import upgrades
from tests.factories import make_record, make_repository, run_job


@pytest.mark.django_db
def test_a_new_cleaning_version_cleans_stored_records_again_once(monkeypatch):
    upgrades.reclean_if_outdated()
    make_record(make_repository(), title="Coral")
    make_repository("retired", status="retired")
    Record.objects.update(encoded=Description(title="As an older version had it").encode())
    upgrades.reclean_if_outdated()
    assert not Job.objects.exists()

    monkeypatch.setattr(upgrades, "CLEANING_VERSION", upgrades.CLEANING_VERSION + 1)
    upgrades.reclean_if_outdated()
    run_job(Job.objects.get())
    upgrades.reclean_if_outdated()

    assert Record.objects.get().description.title == "Coral"
    assert not Job.objects.open().exists()
