"""Rows as <header> and <record> elements."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harvest.metadata.description import Description
from harvest.models import Store
from publish.oai import provenance, sets
from publish.oai.formats import Format, original_xml
from publish.oai.full_record import Provenance
from publish.oai.rows import Row
from publish.oai.text import encode, source_stamp, stamp, uri

_DELETED = '<header status="deleted">'


class Item(NamedTuple):
    last_change: int
    set_specs: list[str]
    xml: bytes  # not text, of which one wide character would widen its whole page


def write_items(rows: Sequence[Row], prefix: str, format: Format, headers_only: bool = False) -> Iterator[Item]:
    """`prefix` begins our OAI identifiers."""
    stores = Store.objects.filter(repository__in={row.repository_id for row in rows}, is_primary=True).order_by()
    sources = {
        pk: (slug, uri(base_url), uri(format.namespace if format.original else namespace))
        for pk, slug, base_url, namespace in stores.values_list(
            "repository_id", "repository__slug", "repository__base_url", "namespace"
        )
    }
    collections = sets.collection_specs(rows)
    for row in rows:
        slug, base_url, namespace = sources[row.repository_id]
        identifier = prefix + row.public_id
        is_live = row.is_live and not (format.original and row.is_deleted)
        description = Description.decode(row.encoded) if is_live else None
        specs = [f"repository:{slug}", *collections.get(row.id, ()), *sets.guideline_specs(description)]
        xml = (
            f"{'<header>' if is_live else _DELETED}<identifier>{identifier}</identifier>"
            f"<datestamp>{stamp(row.changed_at)}</datestamp>"
            f"<setSpec>{'</setSpec><setSpec>'.join(specs)}</setSpec></header>"
        )
        if description is not None and not headers_only:
            collected = stamp(row.collected_at)
            datestamp = source_stamp(row.datestamp or row.source_datestamp) or collected
            altered = format.original is None
            origin = provenance.Origin(base_url, uri(row.oai_identifier), datestamp, namespace, collected, altered)
            if format.write:
                metadata = format.write(description, Provenance(identifier, slug, origin))
            else:
                metadata = original_xml(row.compressed or b"")
            xml += f"<metadata>{metadata}</metadata>{provenance.about([origin, *provenance.upstream(row.about)])}"
        yield Item(row.last_change, specs, encode(xml if headers_only else f"<record>{xml}</record>\n"))
