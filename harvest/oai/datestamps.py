from datetime import UTC, datetime


def parse_datestamp(text: str) -> datetime | None:
    """Lenient, as providers send fractions, offsets and no zone at all. None if it is no date."""
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def format_datestamp(moment: datetime, with_time: bool = True) -> str:
    text = moment.astimezone(UTC).isoformat(timespec="seconds")
    return f"{text[:19]}Z" if with_time else text[:10]
