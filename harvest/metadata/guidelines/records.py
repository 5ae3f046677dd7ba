"""Validates one record, as the repository gave it."""

from collections.abc import Iterator
from typing import Any

from harvest.metadata.elements import Element
from harvest.metadata.guidelines import oai_dc
from harvest.metadata.guidelines.checks import Check, Verdict
from harvest.metadata.guidelines.openaire4 import OPENAIRE_4

RECORD_CHECKS: dict[str, list[Check[Any]]] = {
    "driver": oai_dc.DRIVER,
    "openaire3": oai_dc.OPENAIRE_3,
    "openaire4": OPENAIRE_4,
}


def check_record(profile: str, root: Element) -> Iterator[tuple[Check[Any], Verdict]]:
    """The checks that apply to the record, each with its verdict."""
    subject = root if profile == "openaire4" else oai_dc.read(root)
    for check in RECORD_CHECKS[profile]:
        if (verdict := check.test(subject)) is not None:
            yield check, verdict
