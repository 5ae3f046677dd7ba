from harvest.models import Change
from harvest.records import Edit, write_records
from search.models import Collection, Membership
from tests.factories import make_record

RICH = {
    "title": ["Rivers & <lakes>: n<k", "Flüsse und Seen"],
    "creator": ["Doe, Jane (ORCID: 0000-0002-1825-0097)", "王小明"],
    "contributor": "Roe, Richard",
    "subject": ["Hydrology", "Water"],
    "description": "First paragraph.\n\nSecond paragraph.",
    "publisher": "River Press",
    "source": "Water Letters 4(2)",
    "date": ["2020-05", "info:eu-repo/date/embargoEnd/2099-01-31"],
    "type": ["Research article", "info:eu-repo/semantics/acceptedVersion"],
    "language": "English",
    "rights": ["embargoedAccess", "https://creativecommons.org/licenses/by/4.0/", "© The authors"],
    "identifier": [
        "https://example.org/items/1?a=1&b=2",
        "https://example.org/files/1.pdf",
        "doi:10.1234/ABC",
        "ISBN 0-306-40615-2",
        "hdl:1234/5",
    ],
    "relation": ["info:eu-repo/grantAgreement/EC/H2020/12%2F3", "doi:10.1234/other", "https://example.org/data"],
}


def make_records(repository, count, **fields):
    return [make_record(repository, title=f"Record {number}", **fields) for number in range(count)]


def ids_of(records):
    return [record.public_id for record in records]


def set_status(record, status):
    write_records(record.repository, [Edit(record.public_id, record.oai_identifier, status)], Change.Cause.TAKE_DOWN)


def make_collection(slug, members, former=()):
    collection = Collection.objects.create(slug=slug, name=slug.title(), query=slug)
    for record in [*members, *former]:
        Membership.objects.update_or_create(
            collection=collection, record=record, defaults={"is_current": record not in former}
        )
    return collection
