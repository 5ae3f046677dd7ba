"""Resumption tokens. Each carries its whole query and its place in the change log, so none expires."""

from base64 import b64decode, urlsafe_b64encode
from datetime import datetime
from typing import Annotated

import msgspec

from publish.oai.arguments import NAME_CHARACTERS, ProtocolError

Number = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Name = Annotated[str, msgspec.Meta(pattern=rf"^[{NAME_CHARACTERS}:]*\Z")]


class Place(msgspec.Struct, array_like=True, frozen=True):
    """Where a list goes on."""

    prefix: Name
    set_spec: Name
    until: Annotated[datetime, msgspec.Meta(tz=True)] | None
    after: Number  # the last change that was listed
    cursor: Number
    size: Number | None

    @property
    def token(self) -> str:
        return urlsafe_b64encode(msgspec.json.encode(self)).decode().rstrip("=")


def read_token(token: str) -> Place:
    try:
        return msgspec.json.decode(b64decode(f"{token}{'=' * (-len(token) % 4)}", b"-_", validate=True), type=Place)
    except (ValueError, msgspec.DecodeError):
        raise bad_token() from None


def bad_token() -> ProtocolError:
    return ProtocolError("badResumptionToken", "This is not a token of ours. Start the list again.")
