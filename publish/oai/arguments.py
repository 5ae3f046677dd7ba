"""A request's arguments, checked as in sections 3.6 and 4 of OAI-PMH 2.0."""

import re
from datetime import UTC, datetime, time

from django.http import QueryDict

from publish.oai.text import DATESTAMP, is_uri

NAME_CHARACTERS = r"A-Za-z0-9\-_.!~*'()"
_NAME = f"[{NAME_CHARACTERS}]+"
_LIST = ({"metadataPrefix"}, {"from", "until", "set", "resumptionToken"})
# Each verb's required and optional arguments.
VERBS: dict[str, tuple[set[str], set[str]]] = {
    "Identify": (set(), set()),
    "ListMetadataFormats": (set(), {"identifier"}),
    "ListSets": (set(), {"resumptionToken"}),
    "GetRecord": ({"identifier", "metadataPrefix"}, set()),
    "ListIdentifiers": _LIST,
    "ListRecords": _LIST,
}
MAX_LENGTH = 2000


class ProtocolError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def read_arguments(query: QueryDict) -> dict[str, str]:
    """Raises badVerb or badArgument. What it returns is fit to echo in <request>."""
    verbs = query.getlist("verb")
    if len(verbs) != 1 or verbs[0] not in VERBS:
        raise ProtocolError("badVerb", f"Give one verb, out of {', '.join(VERBS)}.")
    required, optional = VERBS[verbs[0]]
    arguments = {}
    for name, values in query.lists():
        if name not in required | optional | {"verb"}:
            raise _bad(f"{verbs[0]} takes no argument {name[:50]!r}.")
        if len(values) > 1:
            raise _bad(f"{name} is repeated.")
        if not 0 < len(values[0]) <= MAX_LENGTH:
            raise _bad(f"{name} must have 1 to {MAX_LENGTH} characters.")
        arguments[name] = values[0]
    if "resumptionToken" in arguments:
        if len(arguments) > 2:
            raise _bad("resumptionToken goes with the verb alone.")
    elif missing := required - arguments.keys():
        raise _bad(f"{verbs[0]} needs {' and '.join(sorted(missing))}.")
    _check_values(arguments)
    return arguments


def period(arguments: dict[str, str]) -> tuple[datetime | None, datetime | None]:
    """The first and last moments that `from` and `until` include."""
    first, last = _moment(arguments, "from"), _moment(arguments, "until")
    if last:
        clock = last.time().replace(microsecond=999_999) if "T" in arguments["until"] else time.max
        last = datetime.combine(last, clock, UTC)
    if first and last:
        if len(arguments["from"]) != len(arguments["until"]):
            raise _bad("from and until must have the same granularity.")
        if first > last:
            raise _bad("from is later than until.")
    return first, last


def _check_values(arguments: dict[str, str]) -> None:
    for name, pattern in (("metadataPrefix", _NAME), ("set", f"{_NAME}(:{_NAME})*")):
        if name in arguments and not re.fullmatch(pattern, arguments[name]):
            raise _bad(f"{name} has characters that the protocol does not allow.")
    if not is_uri(arguments.get("identifier", "oai:none")):
        raise _bad("identifier is not a URI.")
    period(arguments)


def _moment(arguments: dict[str, str], name: str) -> datetime | None:
    if name not in arguments:
        return None
    try:
        if DATESTAMP.fullmatch(arguments[name]):
            return datetime.fromisoformat(arguments[name]).replace(tzinfo=UTC)
    except ValueError:
        pass
    raise _bad(f"{name} must be a date, as YYYY-MM-DD or YYYY-MM-DDThh:mm:ssZ.")


def _bad(message: str) -> ProtocolError:
    return ProtocolError("badArgument", message)
