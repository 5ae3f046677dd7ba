"""Metadata formats. Each module here has `NAMESPACES` and `read(root) -> Fields`, and is found by being here.

A module may also set `IS_CONTAINER`, if it wraps other formats, and `PARTS`, the names of its elements
that containers are known to hold without their root.
"""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType

from lxml import etree

from harvest.metadata.elements import local_name
from harvest.metadata.fields import Fields
from harvest.metadata.memo import Memo

OAI_DC = "http://www.openarchives.org/OAI/2.0/oai_dc/"


def is_known(namespace: str) -> bool:
    return _key(namespace) in _modules()


def read_fields(root: etree._Element) -> Fields:
    """The raw fields of a record. None are read from a format that we do not know."""
    module = _module_by_tag[root.tag] if isinstance(root.tag, str) else None
    return module.read(root) if module else {}


def read_wrapped(holder: etree._Element) -> Fields:
    """The fields of the metadata that a container holds: a whole record, or its elements with no root."""
    for child in holder.iterchildren(etree.Element):
        module = _module_by_tag[child.tag]
        if module and not getattr(module, "IS_CONTAINER", False):
            is_part = local_name(child) in getattr(module, "PARTS", ())
            fields: Fields = module.read(holder if is_part else child)
            return fields
    return {}


def _key(namespace: str) -> str:
    # Repositories are careless with the scheme and the last slash.
    return namespace.strip().lower().removeprefix("https://").removeprefix("http://").rstrip("/#")


@cache
def _modules() -> dict[str, ModuleType]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {_key(namespace): module for module in modules for namespace in module.NAMESPACES}


def _module_for(tag: str) -> ModuleType | None:
    namespace, _, name = tag.lstrip("{").rpartition("}")
    # Repositories often misdeclare or invent the namespace of a Dublin Core root.
    return _modules().get(_key(namespace)) or (_modules()[_key(OAI_DC)] if name in ("dc", "qualifieddc") else None)


_module_by_tag = Memo(_module_for)
