"""Splits a range of datestamps, so that a list too long or too broken to finish becomes several short ones."""

from datetime import UTC, datetime, timedelta

from harvest.oai.datestamps import format_datestamp, parse_datestamp

# Only to find a middle: the outer ranges stay open, so earlier and later datestamps are still listed.
_BEGINNING = datetime(1995, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)


def split(start: str, until: str, datestamps: list[str], with_time: bool) -> list[tuple[str, str]]:
    """Smaller ranges that cover `start` to `until` ("" is open), or none if splitting cannot help.

    `datestamps` is a sample of what the range has listed so far.
    """
    unit = timedelta(seconds=1) if with_time else _DAY

    def whole(moment: datetime) -> datetime:
        return _BEGINNING + (moment - _BEGINNING) // unit * unit

    low = whole(parse_datestamp(start) or _BEGINNING)
    high = whole(parse_datestamp(until) or datetime.now(UTC) + _DAY)
    stamps = sorted(whole(stamp) for stamp in map(parse_datestamp, datestamps) if stamp)
    ignores_dates = stamps and ((start and stamps[0] < low - _DAY) or (until and stamps[-1] > high + _DAY))
    if low >= high or ignores_dates:
        return []
    # The median, not the middle: each part then has room for records that a capped list left out.
    cut = min(max(stamps[len(stamps) // 2], low), high) if stamps else whole(low + (high - low) / 2)
    before, at, after = (format_datestamp(cut + step * unit, with_time) for step in (-1, 0, 1))
    if low < cut < high and len(set(stamps)) != 1:
        # They overlap, since some providers take `until` as exclusive.
        return [(start, at), (at, until)]
    return [(start, before)] * (cut > low or not start) + [(at, at)] + [(after, until)] * (cut < high or not until)
