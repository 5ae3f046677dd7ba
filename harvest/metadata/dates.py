"""Dates in ISO 8601, no more precise than their source."""

import re
import unicodedata
from datetime import UTC, date, datetime
from functools import cache
from typing import NamedTuple

from harvest.metadata.memo import Memo
from harvest.metadata.text import fold
from harvest.metadata.vocabulary import LONGEST_TERM, locale_data

EMBARGO_END = "info:eu-repo/date/embargoend/"
# Later years are placeholders such as 9999, or of another calendar.
LAST_YEAR = 2099
# An embargo may end that late, but nothing is published so far ahead.
LAST_YEAR_OF_PUBLICATION = datetime.now(UTC).year + 10
# The year before each era's first.
ERAS = {"民國": 1911, "民国": 1911, "明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}

_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-/.] ?(\d\d?)(?:[-/.] ?(\d\d?))?)?"
    r"(?:[T ] ?(\d\d?):(\d\d(?::\d\d)?)[\d.:+Z -]*|Z)?"
)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T?\d{6}(?:\.\d+)?Z?)?")
_YEAR_LAST = re.compile(r"(?:(\d\d?)([-/.]) ?)?(\d\d?)[-/.] ?(\d{4})(?: \d\d?:\d\d.*)?")
_EAST_ASIAN = re.compile(rf"({'|'.join(ERAS)})? ?(\d{{1,4}}|元) ?[年년](?: ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?)?")
_ISO_INSIDE = re.compile(r"(?<!\d)(\d{4})-(\d\d)(?:-(\d\d))?(?!\d)")
_YEAR = re.compile(r"(?<![\d:=])(?:1\d|20)\d\d(?!\d)")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[+-]\d{4})?")
_OTHER_CALENDAR = re.compile(r"\d{4} ?(?:A\.? ?H\b|H\b|هـ?|B\.? ?C\b|B\.?C\.?E|BP\b|v\. ?Chr)|\bA\.?H\.? ?\d{4}")
# Iranian and Arab repositories write their own calendars so, and nobody a medieval date.
_HIJRI = re.compile(r"1[34]\d\d/\d\d?/\d\d?\b|[\u0661\u06f1][\u0663\u0664\u06f3\u06f4]\d\d")
# Where these are written, a year below LEAST_GREGORIAN is as likely to be of a Hijri calendar.
HIJRI_LANGUAGES, LEAST_GREGORIAN = {"ara", "fas"}, 1500
_YEAR_OF_NO_ERA = re.compile(r"(?<!\d)(\d{4})(?:[-/.]\d\d?\b){0,2}(?!\d)")
_COMMON_ERA = re.compile(r"\b(?:A\.? ?D|C\.? ?E)\b|\d ?م")
_NUMBERING = re.compile(r"\b(?:vol|no|nr|pp?)\. ?\d+(?:-\d+)?", re.I)
_OPEN_ENDED = re.compile(r"\b(?:before|after|pre|post|vor|nach|avant|apr[eè]s|antes)\b", re.I)


class Dated(NamedTuple):
    is_moment: bool  # it has a real time of day, as deposit times do
    iso: str


def _read(value: str) -> Dated | None:
    if len(value) > LONGEST_TERM or value.lower().startswith(("info:", "http")) or _HIJRI.match(value):
        return None
    if not value.isascii():
        value = "".join(str(unicodedata.decimal(c, c)) for c in unicodedata.normalize("NFKC", value))
    value = value.strip("[]()?.,;© ")
    if match := _YEAR_FIRST.fullmatch(value):
        return _year_first(*match.groups())
    iso = _written_out(value)
    return Dated(False, iso) if iso else None


def _year_first(year: str, month: str | None, day: str | None, hour: str | None, rest: str | None) -> Dated | None:
    is_moment = bool(rest and rest.strip("0:"))
    if hour and not is_moment and day == "01":
        # Software that must give a time pads a year or a month to midnight on its first day, in some time zone.
        if (year, month, hour) == ("1970", "01", "00"):
            return None
        month, day = None if month == "01" else month, None
    iso = _iso(year, month, day)
    return Dated(is_moment, iso) if iso else None


def _written_out(value: str) -> str | None:
    if match := _COMPACT.fullmatch(value):
        return _iso(*match.groups())
    if match := _YEAR_LAST.fullmatch(value):
        first, separator, second, year = match.groups()
        if not first:
            return _iso(year, second)
        if separator == "." or int(first) > 12 or int(first) == int(second):
            return _iso(year, second, first)
        return _iso(year, first, second) if int(second) > 12 else _iso(year)
    if match := _EAST_ASIAN.search(value):
        era, year, month, day = match.groups()
        return _iso(ERAS.get(era, 0) + int(year.replace("元", "1")), month, day)
    if re.fullmatch(r"\d{6}", value):
        return _iso(value[:4], value[4:]) if value[:2] in ("19", "20") and "01" <= value[4:] <= "12" else None
    value = _CLOCK.sub(" ", _OTHER_CALENDAR.sub(" ", _NUMBERING.sub(" ", value)))
    years = _YEAR.findall(value)
    if not years or _OPEN_ENDED.search(value):
        return None
    if len(set(years)) > 1:  # a span counts from its start
        return _iso(years[0])
    if match := _ISO_INSIDE.search(value):
        return _iso(*match.groups())
    words = re.findall(r"\d+|[^\W\d]+", fold(value))
    months = {_months()[word] for word in words if not word.isdigit() and len(word) > 2 and word in _months()}
    days = [word for word in words if word.isdigit() and len(word) <= 2]
    if len(months) != 1:
        return _iso(years[0])
    return _iso(years[0], months.pop(), days[0] if len(days) == 1 else None)


def _iso(year: str | int, month: str | int | None = None, day: str | None = None) -> str | None:
    """As much of the date as exists in the calendar."""
    if not 1000 <= int(year) <= LAST_YEAR:
        return None
    if not month or not 1 <= int(month) <= 12:
        return str(int(year))
    try:
        return date(int(year), int(month), int(day or 0)).isoformat()
    except ValueError:
        return f"{int(year)}-{int(month):02}"


@cache
def _months() -> dict[str, int]:
    """Names that mean the same month in every language that has them."""
    meanings: dict[str, set[int]] = {"sept": {9}}
    for data in locale_data():
        for widths in data.get("months", {}).values():
            for names in (widths.get("wide"), widths.get("abbreviated")):
                for number, name in names.items() if isinstance(names, dict) else ():
                    meanings.setdefault(fold(name), set()).add(number)
    months = {name: numbers.pop() for name, numbers in meanings.items() if len(numbers) == 1}
    english = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    return months | {name: number for number, name in enumerate(english, 1)}


def _read_publication(value: str) -> Dated | None:
    dated = _read(value)
    return dated if dated and int(dated.iso[:4]) <= LAST_YEAR_OF_PUBLICATION else None


date_in = Memo(_read)
_publication_in = Memo(_read_publication)


def publication_date(values: list[str]) -> str | None:
    """As a rule the earliest, since deposit and release come later. One with a time of day is the last resort."""
    if len(values) == 1:
        dated = _publication_in[values[0]]
        return dated.iso if dated else None
    dates = list(filter(None, map(_publication_in.__getitem__, values)))
    if not dates:
        return None
    is_moment, best = min(dates)
    if is_moment and len(dates) == 2 and values.count(values[0]) == 2:
        return None  # DSpace's two times of deposit, with no date of issue after them
    if len(dates) > 3 and dates[0].is_moment and dates[1].is_moment:
        # DSpace gives two times of deposit, then the date of issue, and only then that of submission.
        best = next((each.iso for each in dates if not each.is_moment and each.iso <= dates[0].iso), best)
    for other in sorted(dates):
        if other.is_moment == is_moment and other.iso.startswith(best):
            best = other.iso
    return best


def without_hijri(values: list[str]) -> list[str]:
    """For a record in one of HIJRI_LANGUAGES. A Gregorian year beside a Hijri one is kept."""

    def if_gregorian(year: re.Match[str]) -> str:
        return year[0] if int(year[1]) >= LEAST_GREGORIAN else ""

    return [value if _COMMON_ERA.search(value) else _YEAR_OF_NO_ERA.sub(if_gregorian, value) for value in values]


def embargo_end(dates: list[str], stated: list[str]) -> str | None:
    encoded = [value[len(EMBARGO_END) :] for value in dates if value[: len(EMBARGO_END)].lower() == EMBARGO_END]
    return max((dated.iso for value in stated + encoded if (dated := date_in[value])), default=None)
