"""Values as XML text. Replies are joined from strings, at a fraction of the cost of building a tree."""

import re
from datetime import UTC, date, datetime
from functools import lru_cache
from urllib.parse import quote

from lxml import etree

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
DATESTAMP = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?", re.ASCII)

_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_PLAIN_URI = re.compile(r"[a-zA-Z]+:(//[\w.-]+(:[0-9]{1,4})?/|\w)[\w./:~=?+-]*", re.ASCII)
_ANY_URI = etree.XMLSchema(
    etree.XML('<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="uri" type="anyURI"/></schema>')
)


def escape(text: str) -> str:
    if "&" in text or "<" in text or ">" in text or "\r" in text:  # seldom, and far quicker than replacing
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")
    return text


def attribute(text: str) -> str:
    return escape(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def element(tag: str, text: str | None, attributes: str = "") -> str:
    """Nothing for an unknown value. `attributes` begins with a space and is already escaped."""
    return f"<{tag}{attributes}>{escape(text)}</{tag}>" if text else ""


def elements(tag: str, texts: list[str]) -> str:
    if not texts:
        return ""
    between = f"</{tag}><{tag}>"
    return f"<{tag}>{between.join(map(escape, texts))}</{tag}>"


def wrap(tag: str, xml: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{xml}</{tag}>" if xml else ""


def encode(xml: str) -> bytes:
    """UTF-8 without the characters that XML 1.0 forbids."""
    return xml.replace("\ufffe", "").replace("\uffff", "").encode(errors="ignore").translate(None, _CONTROLS)


def is_uri(text: str) -> bool:
    """Whether the schemas take it as an anyURI."""
    if _PLAIN_URI.fullmatch(text):
        return True
    probe = etree.Element("uri")
    try:
        probe.text = text
    except ValueError:
        return False
    return _ANY_URI.validate(probe)


def uri(text: str) -> str:
    """Escaped, and percent-encoded if a repository's value would make our reply invalid."""
    return escape(text) if is_uri(text) else quote(text, safe="")


@lru_cache(maxsize=1024)  # records written together share their times
def stamp(moment: datetime) -> str:
    """`moment` is in UTC; SQLite's raw rows give it without a zone."""
    return f"{moment.isoformat(timespec='seconds')[:19]}Z"


def source_stamp(text: str) -> str | None:
    """Another repository's datestamp in a form that validates, at its own granularity."""
    try:
        if len(text) <= len("YYYY-MM-DD"):
            return date.fromisoformat(text).isoformat()
        moment = datetime.fromisoformat(text)
        if DATESTAMP.fullmatch(text):
            return text
        return stamp.__wrapped__(moment.astimezone(UTC) if moment.tzinfo else moment)
    except (ValueError, OverflowError):
        return None
