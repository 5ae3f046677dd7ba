"""Metadata formats. Each module here has `NAMESPACES` and `read(root) -> Fields`, and is found by being here."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module

from lxml import etree

from harvest.metadata.fields import Fields
from harvest.metadata.memo import Memo

Reader = Callable[[etree._Element], Fields]


def is_known(namespace: str) -> bool:
    return _key(namespace) in _readers()


def read_fields(root: etree._Element) -> Fields:
    """The raw fields of a record. None are read from a format that we do not know."""
    if reader := _reader_by_tag[root.tag] if isinstance(root.tag, str) else None:
        return reader(root)
    return {}


def _key(namespace: str) -> str:
    # Repositories are careless with the scheme and the last slash.
    return namespace.strip().lower().removeprefix("https://").removeprefix("http://").rstrip("/#")


@cache
def _readers() -> dict[str, Reader]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {_key(namespace): module.read for module in modules for namespace in module.NAMESPACES}


_reader_by_tag = Memo(lambda tag: _readers().get(_key(tag[1:].partition("}")[0])) if tag[0] == "{" else None)
