"""From a record's XML to its cleaned description: a format reads raw fields, and cleaning makes sense of them."""

from lxml import etree

from harvest.metadata.description import Description
from harvest.metadata.formats import is_known, read_fields

__all__ = ["Description", "describe", "is_known"]


def describe(root: etree._Element) -> Description:
    """Never raises. A format that we do not know gives an empty description."""
    # Every command imports this package with the models, and most never clean a record.
    from harvest.metadata.cleaning import clean

    return clean(read_fields(root))
