"""Tests of single values that more than one guideline makes."""

import re
from datetime import date

from harvest.metadata.languages import is_language_code
from harvest.metadata.text import clean_paragraphs, compose, needs_repair

is_media_type = re.compile(
    r"(?:application|audio|font|image|message|model|multipart|text|video)/[\w.+-]+(?:;.*)?"
).fullmatch


def is_date(value: str) -> bool:
    """YYYY, YYYY-MM or YYYY-MM-DD, and in the calendar."""
    if not re.fullmatch(r"\d{4}(?:-\d\d){0,2}", value):
        return False
    try:
        date.fromisoformat(f"{value}-01-01"[:10])
    except ValueError:
        return False
    return True


def is_iso_language(value: str) -> bool:
    # "nld/dut" is in OpenAIRE's own examples.
    return all(map(is_language_code, value.split("/")))


def is_language_tag(value: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{1,8})*", value)) and is_language_code(
        value.partition("-")[0]
    )


def is_plain_text(value: str) -> bool:
    """No markup, double escaping or mojibake: nothing that cleaning would repair but space and composed accents."""
    return not needs_repair(value) or clean_paragraphs(value).split() == compose(value).replace("\xad", "").split()
