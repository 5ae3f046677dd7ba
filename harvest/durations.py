"""Durations as people write them: 90m, 6h, 1d 12h, 2 weeks."""

import re
from datetime import timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.dateparse import parse_duration
from django.utils.translation import gettext_lazy as _

UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
LONGEST = timedelta(days=3660)
_PART = re.compile(
    r"(\d{1,9}(?:[.,]\d{1,2})?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?),? ?"
)


class DurationField(forms.Field):
    default_error_messages = {"invalid": _("“%(value)s” is not a duration. Write it like 90m, 6h or 2d.")}

    def prepare_value(self, value: Any) -> Any:
        return spell(value) if isinstance(value, timedelta) else value

    def to_python(self, value: Any) -> timedelta | None:
        text = " ".join(str(self.prepare_value(value) or "").lower().split())
        if not text:
            return None
        duration = None
        if not _PART.sub("", text):
            seconds = sum(float(count.replace(",", ".")) * UNITS[unit[0]] for count, unit in _PART.findall(text))
            duration = timedelta(seconds=min(seconds, 2 * LONGEST.total_seconds()))
        elif len(text) < 20 and (text.count(":") == 2 or text.startswith("p")):  # a bare 6 or 6:00 could mean anything
            duration = parse_duration(text.upper())
        if duration is None or not timedelta(0) <= duration <= LONGEST:
            raise ValidationError(self.error_messages["invalid"], "invalid", {"value": value})
        return duration


def spell(duration: timedelta) -> str:
    rest, parts = round(duration.total_seconds()), []
    for unit in "dhms":
        count, rest = divmod(rest, UNITS[unit])
        parts += [f"{count}{unit}"] * bool(count)
    return " ".join(parts) or "0s"
