"""From a record's XML to its cleaned description: a format reads raw fields, and cleaning makes sense of them."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from types import ModuleType

from lxml import etree

from harvest.metadata.description import Description, Dropped
from harvest.metadata.formats import is_known, read_fields

__all__ = ["Cleaner", "Description", "describe", "is_known"]

# From the root elements of about a page of records to what becomes of each.
Cleaner = Callable[[Iterable[etree._Element]], list[Description | Dropped]]


def describe(root: etree._Element) -> Description:
    """Never raises. A format that we do not know gives an empty description."""
    return _cleaning().clean(read_fields(root))


@cache
def _cleaning() -> ModuleType:
    # Every command imports this package with the models, and most never clean a record.
    return import_module("harvest.metadata.cleaning")
