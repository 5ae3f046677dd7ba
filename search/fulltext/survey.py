"""Keeps a repository's documents in step with its records: one for each that is live, open and has a link."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from harvest.models import LogHead, Record
from search.fulltext.models import Document, Switch
from search.fulltext.texts import source_of

BATCH = 250


def survey(switch: Switch) -> bool:
    """Takes in a batch of changed records, and says whether there was one."""
    records = Record.objects.filter(repository=switch.pk).order_by("last_change")
    if not records.filter(last_change__gt=switch.position).exists():
        return False
    with transaction.atomic():
        LogHead.lock()
        switch.refresh_from_db(fields=["is_on", "position"])
        if not (switch.is_on and (changed := list(records.filter(last_change__gt=switch.position)[:BATCH]))):
            return False
        align(switch, changed)
        switch.position = changed[-1].last_change
        switch.save(update_fields=["position"])
    return True


def align(switch: Switch, records: Sequence[Record]) -> None:
    """Call it under the log's lock. The index needs no word of this: it drops a text when the record changes."""
    held = Document.objects.in_bulk([record.pk for record in records])
    gone, new, edited = [], [], []
    for record in records:
        source, document = source_of(record.description), held.get(record.pk)
        if document and document.source == source:
            if document.datestamp != record.source_datestamp:  # the file may have been replaced
                document.datestamp, document.due_at = record.source_datestamp, timezone.now()
                edited.append(document)
            continue
        if document:
            gone.append(record.pk)
        if source:
            new.append(Document(record=record, switch=switch, source=source, datestamp=record.source_datestamp))
    Document.objects.filter(pk__in=gone).delete()
    Document.objects.bulk_create(new)
    Document.objects.bulk_update(edited, ["datestamp", "due_at"])
