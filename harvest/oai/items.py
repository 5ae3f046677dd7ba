"""The records and headers in a reply."""

from typing import NamedTuple

from lxml import etree

OAI = "{http://www.openarchives.org/OAI/2.0/}"
RECORD, HEADER, METADATA, ABOUT = (OAI + name for name in ("record", "header", "metadata", "about"))
IDENTIFIER, DATESTAMP, SET_SPEC = (OAI + name for name in ("identifier", "datestamp", "setSpec"))


class Item(NamedTuple):
    identifier: str
    datestamp: str
    sets: list[str]
    is_deleted: bool
    metadata: etree._Element | None = None
    about: str = ""

    def serialise(self) -> bytes:
        """`metadata`, with the namespaces that its ancestors declare."""
        return b"" if self.metadata is None else etree.tostring(self.metadata, encoding="utf-8", with_tail=False)


def read_item(element: etree._Element) -> Item:
    """Reads a <record> or a <header>. Only direct children count: metadata may nest a <record> of its own."""
    header, metadata, about = element if element.tag == HEADER else None, None, ""
    if header is None:
        for part in element:
            tag = part.tag
            if tag == HEADER:
                header = part
            elif tag == METADATA:
                for child in part:
                    if isinstance(child.tag, str):  # not a comment
                        metadata = child
                        break
            elif tag == ABOUT:
                about += etree.tostring(part, encoding="unicode", with_tail=False)
    if header is None:
        return Item("", "", [], False)
    identifier, datestamp, sets = "", "", []
    for part in header:
        tag = part.tag
        if tag == IDENTIFIER:
            identifier = part.text or ""
        elif tag == DATESTAMP:
            datestamp = part.text or ""
        elif tag == SET_SPEC and part.text:
            sets.append(part.text.strip())
    status = header.get("status")
    is_deleted = status is not None and status.strip().lower() == "deleted"
    return Item(identifier.strip(), datestamp.strip()[:40], sets, is_deleted, metadata, about)
