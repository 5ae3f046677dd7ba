"""Strict XML parsing, with no DTDs, entities or network."""

import threading

from lxml import etree


class _Parsers(threading.local):
    def __init__(self) -> None:
        # A parser shared between threads would lock.
        self.strict = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, collect_ids=False)


_parsers = _Parsers()


def parse_element(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, _parsers.strict)
