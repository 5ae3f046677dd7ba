"""A record as JSON, the same in `export_records`, the API and the dumps."""

from typing import Any

import msgspec
from django.db.models import F, QuerySet

from harvest.models import Record


def with_works(records: QuerySet[Record]) -> QuerySet[Record]:
    """Adds `work_name` from the table that `search.works` keeps. It is empty for a work's only copy."""
    return records.annotate(work_name=F("as_copy__name"))  # type: ignore[no-redef]


def record_json(record: Record) -> dict[str, Any]:
    """For a live record, best loaded `with_works` and with its repository."""
    loaded: Any = record if hasattr(record, "work_name") else with_works(Record.objects.only("pk")).get(pk=record.pk)
    described = msgspec.structs.asdict(record.description)
    del described["unmapped"]  # for staff only
    return {
        "id": record.public_id,
        "work": loaded.work_name or record.public_id,
        "repository": record.repository.slug,
        "oai_identifier": record.oai_identifier,
        **described,
        "provenance": {
            "base_url": record.repository.base_url,
            "source_datestamp": record.source_datestamp or None,
            "collected_at": record.collected_at.strftime("%Y-%m-%dT%H:%M:%SZ"),
            "altered": True,  # every description has been through cleaning
        },
    }
