"""`sp_record`: the whole record, with its descriptive and provenance parts.

The elements and their schema both follow the fields of Description, so neither can fall behind it.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.urls import reverse
from msgspec import inspect, structs

from harvest.metadata.description import Description
from publish.fields import PUBLIC_FIELDS, STAFF_ONLY
from publish.oai.provenance import Origin
from publish.oai.text import XSI, attribute, element, elements

NAMESPACE = "urn:sp-portal:record:1"
_SIMPLE_TYPES = {inspect.IntType: "integer", inspect.BoolType: "boolean"}


class Provenance(NamedTuple):
    identifier: str  # our OAI identifier
    repository: str  # its slug
    origin: Origin


def schema_path() -> str:
    return reverse("publish:record-schema")


def writer(schema_url: str) -> Callable[[Description, Provenance], str]:
    start = f'<record xmlns="{NAMESPACE}" {XSI} xsi:schemaLocation="{NAMESPACE} {schema_url}">'

    def write(description: Description, provenance: Provenance) -> str:
        identifier, repository, origin = provenance
        return (
            f"{start}<description>{_fields(description)}</description><provenance>"
            f"<object_identifier>{identifier}</object_identifier><repository>{repository}</repository>"
            f"<base_url>{origin.base_url}</base_url><source_identifier>{origin.identifier}</source_identifier>"
            f"<source_datestamp>{origin.datestamp}</source_datestamp>"
            f"<source_namespace>{origin.namespace}</source_namespace>"
            f"<date_of_collection>{origin.harvest_date}</date_of_collection></provenance></record>"
        )

    return write


def _fields(struct: Description) -> str:
    pairs = zip(struct.__struct_fields__, structs.astuple(struct), strict=True)
    return "".join([_value(name, value) for name, value in pairs if value and name not in STAFF_ONLY])


def _value(name: str, value: Any) -> str:
    if isinstance(value, str):
        return element(name, value)
    if isinstance(value, list):
        return elements(name, value)
    if isinstance(value, dict):
        return "".join([element(name, text, f' of="{attribute(key)}"') for key, text in value.items()])
    return element(name, str(value).lower())


def declarations() -> Iterator[dict[str, Any]]:
    """The elements of the descriptive part, for the schema's template."""
    for field in PUBLIC_FIELDS:
        kind = inspect.type_info(field.type)
        if isinstance(kind, inspect.UnionType):
            kind = next(each for each in kind.types if not isinstance(each, inspect.NoneType))
        yield {
            "name": field.name,
            "type": _SIMPLE_TYPES.get(type(kind), "string"),
            "is_list": isinstance(kind, inspect.ListType),
            "is_keyed": isinstance(kind, inspect.DictType),
        }
