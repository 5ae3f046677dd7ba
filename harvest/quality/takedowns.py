"""Taking a record down, erasing it, and putting it back."""

from django.db import transaction
from django.db.models import Q

from harvest.harvesting.requests import request_harvest
from harvest.intake import edits_from_originals
from harvest.models import Change, LogHead, Record, Repository
from harvest.quality.cleaners import cleaner_for
from harvest.quality.models import Findings, UnmappedValue
from harvest.records import TAKEN_DOWN, Edit, write_records


@transaction.atomic
def take_down(record: Record, reason: str, *, erase: bool = False) -> None:
    """It leaves every public output, and stays out whatever the repository sends."""
    _lock(record)
    erase = erase or record.status == Record.Status.ERASED
    status = Record.Status.ERASED if erase else Record.Status.DOWN
    edit = Edit(record.public_id, record.oai_identifier, status.value, note=reason)
    write_records(record.repository, [edit], Change.Cause.TAKE_DOWN)
    UnmappedValue.objects.filter(record=record).delete()
    if erase:
        record.originals.all().delete()
        _erase_findings(record)


@transaction.atomic
def put_back(record: Record, reason: str) -> None:
    """It becomes what its original now makes it. One that was erased has to be harvested again."""
    _lock(record)
    if record.status not in TAKEN_DOWN:
        return
    repository = record.repository
    is_retired = repository.status == Repository.Status.RETIRED
    edits = [] if is_retired else edits_from_originals(repository, [record.pk], cleaner_for(repository))
    edit = edits[0] if edits else Edit(record.public_id, record.oai_identifier, Record.Status.DELETED.value)
    write_records(repository, [edit._replace(note=f"{reason} {edit.note}".strip())], Change.Cause.PUT_BACK)
    if record.status == Record.Status.ERASED and not is_retired:
        request_harvest(repository, sweep=True)


def _lock(record: Record) -> None:
    LogHead.lock()
    record.refresh_from_db()


def _erase_findings(record: Record) -> None:
    """Validation reports quote the values at fault."""
    repository = record.repository
    batches = Findings.objects.filter(
        Q(validation__repository=repository) | Q(validation__base_url=repository.base_url),
        Q(first_record=None) | Q(first_record__lte=record.pk, last_record__gte=record.pk),
    )
    for batch in batches.iterator():
        failures = batch.read()
        if failures.pop(record.oai_identifier, None) is not None:
            Findings.objects.filter(pk=batch.pk).update(compressed=Findings.pack(failures))
