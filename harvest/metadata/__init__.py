"""From a record's XML to its cleaned description: a format reads raw fields, and cleaning makes sense of them."""

from lxml import etree

from harvest.metadata.cleaning import clean
from harvest.metadata.description import Description
from harvest.metadata.formats import is_known, read_fields

__all__ = ["Description", "describe", "is_known"]


def describe(root: etree._Element) -> Description:
    """Never raises. A format that we do not know gives an empty description."""
    return clean(read_fields(root))
