import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from harvest.metadata import describe
from harvest.metadata.coar import TYPES
from harvest.metadata.description import Description
from harvest.models import Change, Record
from harvest.oai.items import OAI
from harvest.records import Edit, write_records
from publish.oai import dublin_core, openaire, provenance, text
from tests.factories import make_record, make_repository, store_xml
from tests.publish.helpers import RICH, set_status

MODS = "http://www.loc.gov/mods/v3"
PROVENANCE = f"{{{provenance.NAMESPACE}}}"
PREFIXES = ["oai_dc", "oai_openaire", "sp_record", "original_oai_dc", "mods"]


def add_mods(record, xml=f'<mods xmlns="{MODS}"><note>Secret</note></mods>', namespace=MODS):
    store, _ = record.repository.stores.get_or_create(prefix="mods", namespace=namespace)
    store_xml(store, {record.oai_identifier: xml}, "2026-02-02")


def offered(oai, **arguments):
    return [found.text for found in oai.ask("ListMetadataFormats", **arguments).iter(f"{OAI}metadataPrefix")]


def origins(item):
    return [
        {etree.QName(part).localname: part.text for part in origin[:4]} | dict(origin.attrib)
        for origin in etree.fromstring(item.about).iter(f"{PROVENANCE}originDescription")
    ]


def test_our_oai_dc_survives_our_cleaning(oai, repository):
    record = make_record(repository, **RICH)
    assert record.description.orcids and record.description.grants and record.description.embargo_end
    assert describe(oai.get(record).metadata) == record.description


def test_every_type_survives_our_cleaning():
    read_back = [describe(etree.fromstring(dublin_core.write(Description(type=label)))).type for label in TYPES]
    assert read_back == list(TYPES)


def test_oai_dc_puts_the_terms_of_the_guidelines_first(oai, repository):
    metadata = oai.get(make_record(repository, **RICH)).metadata
    assert [metadata.findtext(f"{{*}}{name}") for name in ("type", "rights", "identifier", "date")] == [
        "info:eu-repo/semantics/article",
        "info:eu-repo/semantics/embargoedAccess",
        "https://example.org/items/1?a=1&b=2",
        "2020-05",
    ]


def test_oai_openaire_uses_the_coar_vocabularies(oai, repository):
    resource = oai.get(make_record(repository, **RICH), "oai_openaire").metadata
    assert resource.tag == f"{{{openaire.NAMESPACE}}}resource"
    assert resource.find("{*}resourceType").get("uri") == "http://purl.org/coar/resource_type/c_2df8fbb1"
    assert resource.find("{*}rights").get("rightsURI") == "http://purl.org/coar/access_right/c_f1cf"
    assert [part.text for part in resource.find(".//{*}fundingReference")] == ["EC", "H2020", "12/3"]
    assert [part.text for part in resource.find(".//{*}creator")] == ["Doe, Jane", "0000-0002-1825-0097"]


def test_oai_openaire_states_only_the_relations_whose_kind_is_known():
    kinds = {"doi:10.5555/cited": "cites", "doi:10.5555/data": "dataset"}
    written = openaire.write(Description(relations=["doi:10.5555/somehow", *kinds], relation_kinds=kinds))
    read = describe(etree.fromstring(written))
    assert (read.relations, read.relation_kinds) == (list(kinds), kinds)


def test_the_full_record_is_valid_against_its_published_schema(oai, client, repository):
    record = make_record(repository, **RICH)
    full = oai.get(record, "sp_record").metadata
    location = full.get("{http://www.w3.org/2001/XMLSchema-instance}schemaLocation").split()[1]
    etree.XMLSchema(etree.fromstring(client.get(location).content)).assertValid(etree.fromstring(etree.tostring(full)))
    assert full.findtext(".//{*}object_identifier") == oai.identifier(record)
    assert full.findtext(".//{*}source_identifier") == record.oai_identifier
    assert full.findtext(".//{*}date_of_collection") == f"{record.collected_at:%Y-%m-%dT%H:%M:%SZ}"


def test_the_full_record_leaves_out_notes_for_staff(oai, repository):
    record = make_record(repository, title="a", type="Zzyzx")
    assert record.description.unmapped
    assert b"zzyzx" not in oai.get(record, "sp_record").serialise()


@pytest.mark.parametrize("prefix", PREFIXES[:4])
def test_a_metadata_root_declares_its_own_namespaces(oai, client, repository, prefix):
    make_record(repository, title="a")
    reply = client.get(f"/oai?verb=ListRecords&metadataPrefix={prefix}").text
    alone = etree.fromstring(reply.partition("<metadata>")[2].partition("</metadata>")[0])
    assert alone.get("{http://www.w3.org/2001/XMLSchema-instance}schemaLocation")


def test_an_original_is_served_as_harvested_and_marked_unaltered(oai, repository):
    record = make_record(repository, title="a")
    add_mods(record)
    item = oai.get(record, "mods")
    assert item.metadata.findtext(f"{{{MODS}}}note") == "Secret"
    (origin,) = origins(item)
    assert (origin["altered"], origin["datestamp"], origin["metadataNamespace"]) == ("false", "2026-02-02", MODS)


def test_an_original_without_a_default_namespace_does_not_take_ours(oai, repository):
    record = make_record(repository, title="a")
    record.originals.update(compressed=zstandard.compress(b'<x:a xmlns:x="urn:x"><b/></x:a>'))
    assert oai.get(record, "original_oai_dc").metadata[0].tag == "b"


def test_a_format_is_offered_only_for_the_records_that_have_it(oai, repository):
    with_mods, without = make_record(repository, title="a"), make_record(repository, title="b")
    add_mods(with_mods)
    assert offered(oai) == offered(oai, identifier=oai.identifier(with_mods)) == PREFIXES
    assert offered(oai, identifier=oai.identifier(without)) == PREFIXES[:4]
    assert oai.ids(metadataPrefix="mods") == [with_mods.public_id]
    assert (
        oai.error("GetRecord", identifier=oai.identifier(without), metadataPrefix="mods") == "cannotDisseminateFormat"
    )


def test_one_prefix_for_two_namespaces_makes_two_formats(oai, repository):
    first, second = make_record(repository, title="a"), make_record(make_repository("other"), title="b")
    add_mods(first)
    add_mods(second, '<mods xmlns="urn:other"/>', "urn:other")
    assert [oai.ids(metadataPrefix=prefix) for prefix in offered(oai)[4:]] == [[first.public_id], [second.public_id]]


def test_an_original_deleted_from_its_store_is_a_tombstone_in_that_format_only(oai, repository):
    record = make_record(repository, title="a")
    add_mods(record)
    record.originals.filter(store__prefix="mods").update(is_deleted=True)
    assert [oai.get(record, prefix).is_deleted for prefix in ("mods", "oai_dc")] == [True, False]


@pytest.mark.parametrize("status", ["deleted", "dropped", "down", "erased"])
def test_a_withdrawn_record_is_a_bare_tombstone_in_every_format(oai, repository, status):
    record = make_record(repository, "oai:source:Secret", title="Secret")
    add_mods(record)
    set_status(record, status)
    if status == Record.Status.ERASED:
        record.originals.all().delete()
    for prefix in PREFIXES:
        assert oai.get(record, prefix).is_deleted
        (page,) = oai.pages(metadataPrefix=prefix)
        assert b'status="deleted"' in etree.tostring(page)
        assert b"Secret" not in etree.tostring(page)


def test_a_record_that_was_never_live_does_not_exist(oai, repository):
    store = repository.stores.create(prefix="mods", namespace=MODS)
    (record,) = store_xml(store, {"oai:source:1": f'<mods xmlns="{MODS}"/>'})
    for prefix in PREFIXES:
        assert oai.error("ListRecords", metadataPrefix=prefix) == "noRecordsMatch"
        assert oai.error("GetRecord", identifier=oai.identifier(record), metadataPrefix=prefix) == "idDoesNotExist"


def test_provenance_names_the_source_of_a_cleaned_record(oai, repository):
    record = make_record(repository, "oai:source:a&b", title="a")
    assert origins(oai.get(record)) == [
        {
            "baseURL": repository.base_url,
            "identifier": "oai:source:a&b",
            "datestamp": "2026-01-01T00:00:00Z",
            "metadataNamespace": dublin_core.NAMESPACE,
            "harvestDate": f"{record.collected_at:%Y-%m-%dT%H:%M:%SZ}",
            "altered": "true",
        }
    ]


def test_faulty_upstream_provenance_is_nested_in_a_valid_form(oai, repository):
    record = make_record(repository, title="a")
    record.originals.update(
        about=f'<about><provenance xmlns="{provenance.NAMESPACE}">'
        '<originDescription harvestDate="soon" altered="False">'
        "<identifier>100%</identifier><baseURL> http://first.example/oai </baseURL>"
        "<datestamp>2020-01-01T01:00:00.5+01:00</datestamp></originDescription></provenance></about>"
    )
    assert origins(oai.get(record))[1] == {
        "baseURL": "http://first.example/oai",
        "identifier": "100%25",
        "datestamp": "2020-01-01T00:00:00Z",
        "metadataNamespace": None,
        "harvestDate": "2020-01-01T00:00:00Z",
        "altered": "false",
    }


def test_provenance_stops_nesting_at_a_limit():
    step = provenance.Origin("http://a.example/oai", "oai:a:1", "2020-01-01", "urn:a", "2020-01-02", True)
    assert provenance.upstream(provenance.about([step] * 100)) == [step] * provenance.MAX_DEPTH


def test_characters_that_xml_forbids_are_left_out(oai, repository):
    encoded = Description(title="a\x00b\x0bc\uffff]]>\r").encode()
    write_records(repository, [Edit("sample-1", "oai:source:1", "live", encoded, "")], Change.Cause.CLEANING)
    assert oai.get(Record.objects.get()).metadata.findtext("{*}title") == "abc]]>\r"


@given(st.text("a1:/%#[]?@. &<é") | st.from_regex(text._PLAIN_URI, fullmatch=True))
def test_any_identifier_becomes_a_valid_uri(value):
    assert text._ANY_URI.validate(etree.fromstring(f"<uri>{text.uri(value)}</uri>"))


def test_oai_openaire_of_an_unreadable_record_is_not_the_empty_resource_that_its_schema_refuses():
    (child,) = etree.fromstring(openaire.write(Description()))
    assert (child.tag, len(child)) == ("{http://datacite.org/schema/kernel-4}dates", 0)
