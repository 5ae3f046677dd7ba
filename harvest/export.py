"""A record as JSON, the same in `export_records`, the API and the dumps."""

from typing import Any

import msgspec

from harvest.models import Record


def record_json(record: Record) -> dict[str, Any]:
    """For a live record, loaded with `select_related("repository")`."""
    described = msgspec.structs.asdict(record.description)
    del described["unmapped"]  # for staff only
    return {
        "id": record.public_id,
        "work": record.public_id,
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
