"""Validates every verb's replies and every error against the official schemas.

    python -m benchmarks.oai_conformance SAMPLES

SAMPLES holds real replies in ListRecords/ and GetRecord/, and the schemas in schemas/. Their
records are published by a portal with default settings. The OAI-PMH schema demands a schema for
all metadata, so in formats whose own is not at hand the reply is validated around the metadata.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import django
from lxml import etree

from benchmarks.published import scratch_home
from harvest.metadata import describe
from harvest.oai.items import METADATA, OAI, RECORD, read_item

LIST = "verb=ListRecords&metadataPrefix=oai_dc"
REQUESTS = [
    *("verb=Identify", "verb=ListSets", "verb=ListMetadataFormats", LIST, f"{LIST}&set=driver", f"{LIST}&set=none"),
    *(f"{LIST}&set=openaire&from=2000-01-01&until=2999-01-01", f"{LIST}&from=2999-01-01T00:00:00Z"),
    *("", "verb=%3C%00", "verb=Identify&verb=Identify", "verb=Identify&%22%3C=1", "verb=ListRecords"),
    *(f"{LIST}&from=junk", f"{LIST}&set=a+b", f"{LIST}&from=2020-01-01&until=2021-01-01T00:00:00Z"),
    *("verb=ListRecords&resumptionToken=%22%26%01", "verb=ListSets&resumptionToken=a"),
    *("verb=ListIdentifiers&metadataPrefix=none", "verb=ListMetadataFormats&identifier=invalid%22id"),
    *(f"verb=GetRecord&metadataPrefix=oai_dc&identifier={quote(name)}" for name in ("oai:a.b:c", "%", "[", "1:#é#")),
]
# These say how cleaning went, not what the work is.
NOTES = {"unmapped", "is_language_detected"}


class LocalSchemas(etree.Resolver):
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def resolve(self, url: str, public_id: str, context: object) -> object:
        return self.resolve_filename(str(self.folder / url.rpartition("/")[2]), context)


def publish(samples: Path) -> None:
    """Makes a repository of each sample, and then deletes one record in fifty."""
    from django.db import transaction

    from harvest import intake
    from harvest.models import Change, Record, Repository
    from harvest.quality.cleaners import cleaner_for
    from harvest.records import Edit, write_records

    for number, path in enumerate(sorted([*samples.glob("ListRecords/*"), *samples.glob("GetRecord/*")])):
        try:
            root = etree.parse(path).getroot()
        except etree.XMLSyntaxError:
            continue
        listed = map(read_item, root.iterfind(f"*/{RECORD}"))
        items = [item for item in listed if item.metadata is not None and not item.is_deleted]
        if items:
            namespace = etree.QName(items[0].metadata).namespace or ""
            base_url = root.findtext(f"{OAI}request", "").strip()
            repository = Repository.objects.create(slug=f"sample-{number}", name=path.name, base_url=base_url)
            store = repository.stores.create(prefix="original", namespace=namespace, is_primary=True)
            with transaction.atomic():
                intake.prepare(store, items, cleaner_for(repository)).write()
    for record in list(Record.objects.order_by("id"))[::50]:
        edit = Edit(record.public_id, record.oai_identifier, Record.Status.DELETED.value)
        write_records(record.repository, [edit], Change.Cause.ANNOUNCED)


def ask(query: str) -> Iterator[tuple[str, etree._Element]]:
    """The reply, and the rest of its list."""
    from django.test import Client

    while True:
        reply = etree.fromstring(Client(SERVER_NAME="localhost").get(f"/oai?{query}").content)
        yield query, reply
        if not (token := reply.findtext(f"*/{OAI}resumptionToken")):
            return
        query = f"verb={reply[1].get('verb')}&resumptionToken={token}"


def replies(samples: Path) -> Iterator[tuple[str, etree._Element]]:
    for query in REQUESTS:  # of an empty portal
        yield from ask(query)
    publish(samples)
    for query in REQUESTS:
        yield from ask(query)
    for prefix in next(ask("verb=ListMetadataFormats"))[1].iter(f"{OAI}metadataPrefix"):
        yield from ask(f"verb=ListRecords&metadataPrefix={prefix.text}")
        query, headers = next(ask(f"verb=ListIdentifiers&metadataPrefix={prefix.text}"))
        yield query, headers
        for identifier in headers.findall(f".//{OAI}identifier")[-2:]:
            yield from ask(f"verb=ListMetadataFormats&identifier={identifier.text}")
            yield from ask(f"verb=GetRecord&identifier={identifier.text}&metadataPrefix={prefix.text}")


def validate(samples: Path) -> int:
    from django.test import Client

    parser = etree.XMLParser()
    parser.resolvers.add(LocalSchemas(samples / "schemas"))
    official = etree.XMLSchema(etree.parse(samples / "schemas/all.xsd", parser))
    ours = etree.XMLSchema(etree.fromstring(Client(SERVER_NAME="localhost").get("/oai/sp_record.xsd").content))
    seen: Counter[str] = Counter()
    faults = 0
    for query, reply in replies(samples):
        seen[reply[2].get("code") or etree.QName(reply[2]).localname] += 1
        checks = [(official, reply)]
        for record in reply.iterfind(f"*/{RECORD}[{METADATA}]"):
            metadata, is_cleaned = record[1], record[2][0][0].get("altered") == "true"
            if not (is_cleaned and metadata[0].prefix == "oai_dc"):
                checks += [(ours, metadata[0])] if is_cleaned and metadata[0].prefix is None else []
                record.remove(metadata)
        for schema, element in checks:
            if not schema.validate(etree.fromstring(etree.tostring(element))):
                faults += 1
                print(f"{query}: {schema.error_log.last_error}")
    print(f"{seen.total()} replies, {faults} faults:", ", ".join(f"{name} {count}" for name, count in seen.items()))
    return faults


def report_round_trip() -> None:
    """How many descriptions come back equal when our oai_dc is cleaned again, as by another portal."""
    from harvest.models import Record

    held = {record.public_id: record.description for record in Record.objects.live()}
    changed: Counter[str] = Counter()
    for _, reply in ask(LIST):
        for item in map(read_item, reply.iterfind(f"*/{RECORD}[{METADATA}]")):
            before, after = held[item.identifier.rpartition(":")[2]], describe(item.metadata)
            names = [name for name in before.__struct_fields__ if getattr(before, name) != getattr(after, name)]
            changed["+".join(name for name in names if name not in NOTES)] += 1
    print(
        f"{changed.pop(''):,} of {len(held):,} descriptions survive oai_dc unchanged; others differ in {dict(changed)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    samples = parser.parse_args().samples.resolve()
    with scratch_home():
        django.setup()
        from sp_portal.database import prepare

        prepare()
        faults = validate(samples)
        report_round_trip()
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
