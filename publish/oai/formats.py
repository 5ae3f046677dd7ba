"""The metadata formats on offer: three made from the cleaned description, and each store's own."""

import re
from collections.abc import Callable
from typing import NamedTuple

from xxhash import xxh32_hexdigest

from harvest.compression import decompress
from harvest.metadata.description import Description
from harvest.models import Store
from publish.oai import dublin_core, full_record, openaire
from publish.oai.arguments import NAME_CHARACTERS

_ROOT = re.compile(r"""<[^\s/>]+((?:[^>"']|"[^"]*"|'[^']*')*+)>""")


class Format(NamedTuple):
    namespace: str
    schema: str
    # Of a cleaned format: writes a description, given its provenance.
    write: Callable[[Description, full_record.Provenance], str] | None = None
    # Of an original one: the prefix and namespace of its stores.
    original: tuple[str, str] | None = None


def cleaned_formats(site_url: str) -> dict[str, Format]:
    schema = site_url + full_record.schema_path()
    return {
        "oai_dc": Format(dublin_core.NAMESPACE, dublin_core.SCHEMA, lambda found, _: dublin_core.write(found)),
        "oai_openaire": Format(openaire.NAMESPACE, openaire.SCHEMA, lambda found, _: openaire.write(found)),
        "sp_record": Format(full_record.NAMESPACE, schema, full_record.writer(schema)),
    }


def all_formats(site_url: str) -> dict[str, Format]:
    """By metadataPrefix. Where stores give one prefix to several namespaces, the oldest keeps it."""
    formats = cleaned_formats(site_url)
    ours = set(formats)
    schemas: dict[tuple[str, str], str] = {}
    for prefix, namespace, schema in Store.objects.order_by("pk").values_list("prefix", "namespace", "schema"):
        schemas[prefix, namespace] = schemas.get((prefix, namespace)) or schema
    for (prefix, namespace), schema in schemas.items():
        name = f"original_{prefix}" if prefix in ours else re.sub(f"[^{NAME_CHARACTERS}]", "_", prefix)
        if name in formats:
            name += f"_{xxh32_hexdigest(f'{prefix} {namespace}'.encode())}"
        formats[name] = Format(namespace, schema, original=(prefix, namespace))
    return formats


def find_format(prefix: str, site_url: str) -> Format | None:
    return cleaned_formats(site_url).get(prefix) or all_formats(site_url).get(prefix)


def original_xml(compressed: bytes) -> str:
    xml = decompress(compressed).decode()
    root = _ROOT.match(xml)
    if root and ' xmlns="' not in root[1]:
        # Or its elements without a namespace would fall into that of the reply.
        return f'{xml[: root.start(1)]} xmlns=""{xml[root.start(1) :]}'
    return xml
