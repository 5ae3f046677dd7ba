import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvest.metadata import describe
from harvest.metadata.cleaning import clean
from harvest.metadata.relations import KINDS
from harvest.oai.xml import parse_element
from sp_portal.samples.provider import dublin_core

DC = dublin_core(title="Tides")
DII = 'xmlns:dii="urn:mpeg:mpeg21:2002:01-DII-NS" xmlns:dip="urn:mpeg:mpeg21:2005:01-DIP-NS"'
XLINK = 'xmlns:x="http://www.w3.org/1999/xlink"'


def item(role, identifier="", resource=""):
    named = f"<Descriptor><Statement><dii:Identifier>{identifier}</dii:Identifier></Statement></Descriptor>"
    return (
        f"<Item><Descriptor><Statement><dip:ObjectType>info:eu-repo/semantics/{role}</dip:ObjectType></Statement>"
        f"</Descriptor>{named if identifier else ''}<Component>{resource}</Component></Item>"
    )


def related(how, doi, more=""):
    return f'<relatedIdentifier relatedIdentifierType="DOI" relationType="{how}" {more}>{doi}</relatedIdentifier>'


CASES = {
    "eu-repo": (
        dublin_core(
            relation=[
                "info:eu-repo/semantics/reference/doi/10.5555/a",
                "info:eu-repo/semantics/dataset/url/https://d.example/1",
                "IsPartOf: https://doi.org/10.5555/b",
                "doi: 10.5555/c",
            ]
        ),
        {
            "doi:10.5555/a": "cites",
            "url:https://d.example/1": "dataset",
            "doi:10.5555/b": "part-of",
            "doi:10.5555/c": None,
        },
    ),
    "qualified Dublin Core": (
        '<qualifieddc xmlns:t="http://purl.org/dc/terms/"><t:isReferencedBy>10.5555/a</t:isReferencedBy>'
        "<t:hasVersion>arXiv:2101.00001</t:hasVersion></qualifieddc>",
        {"doi:10.5555/a": "cited-by", "arxiv:2101.00001": "version"},
    ),
    "DataCite": (
        '<resource xmlns="http://datacite.org/schema/kernel-4"><relatedIdentifiers>'
        + related("IsSupplementedBy", "10.5555/a", 'resourceTypeGeneral="Software"')
        + related("IsNewVersionOf", "10.5555/b", 'resourceTypeGeneral="Dataset"')
        + related("Reviews", "10.5555/c")
        + "</relatedIdentifiers></resource>",
        {"doi:10.5555/a": "software", "doi:10.5555/b": "version", "doi:10.5555/c": None},
    ),
    "MODS": (
        '<mods xmlns="http://www.loc.gov/mods/v3"><relatedItem type="references">'
        '<identifier type="doi">10.5555/a</identifier></relatedItem></mods>',
        {"doi:10.5555/a": "cites"},
    ),
    "dim": (
        '<dim xmlns="http://www.dspace.org/xmlns/dspace/dim">'
        '<field mdschema="dc" element="relation" qualifier="haspart">http://hdl.handle.net/1/2</field></dim>',
        {"hdl:1/2": "has-part"},
    ),
    "DIDL": (
        f'<DIDL xmlns="urn:mpeg:mpeg21:2002:02-DIDL-NS" {DII}><Item>'
        + item("descriptiveMetadata", resource=f"<Resource>{DC}</Resource>")
        + item("objectFile", "urn:nbn:x-1", '<Resource mimeType="application/pdf" ref="https://r.example/a.pdf"/>')
        + item("objectFile", resource='<Resource mimeType="text/csv" ref="https://r.example/a.csv"/>')
        + item("dataset", "doi:10.5555/a")
        + item("bookPart", "doi:10.5555/b")
        + "</Item></DIDL>",
        {"url:https://r.example/a.csv": "dataset", "doi:10.5555/a": "dataset", "doi:10.5555/b": "has-part"},
    ),
    "METS": (
        f'<mets xmlns="http://www.loc.gov/METS/" {XLINK}><dmdSec ID="d"><mdWrap><xmlData>{DC}</xmlData></mdWrap>'
        '</dmdSec><fileSec><fileGrp><file MIMETYPE="application/pdf"><FLocat x:href="https://r.example/a.pdf"/></file>'
        '<file MIMETYPE="text/x-python"><FLocat x:href="https://r.example/a.py"/></file></fileGrp></fileSec>'
        '<structMap><div><mptr x:href="https://r.example/series"/><div DMDID="d">'
        '<div><mptr x:href="https://r.example/annex"/></div></div></div></structMap></mets>',
        {
            "url:https://r.example/a.py": "software",
            "url:https://r.example/series": "part-of",
            "url:https://r.example/annex": "has-part",
        },
    ),
    "sp_record": (
        '<record xmlns="urn:sp-portal:record:1"><description><relations>doi:10.5555/a</relations>'
        '<relation_kinds of="doi:10.5555/a">cited-by</relation_kinds></description></record>',
        {"doi:10.5555/a": "cited-by"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_format_says_how_works_are_related(name):
    xml, expected = CASES[name]
    about = describe(parse_element(xml.encode()))
    assert {relation: about.relation_kinds.get(relation) for relation in about.relations} == expected
    assert about.documents == ["https://r.example/a.pdf"] * (name in ("DIDL", "METS"))


def test_data_below_the_landing_page_is_not_taken_for_the_text():
    about = clean({"identifier": ["https://r.example/7"], "relation": ["dataset: https://r.example/7/data"]})
    assert (about.documents, about.relations) == ([], ["url:https://r.example/7/data"])


@given(st.sampled_from(KINDS), st.sampled_from(["10.5555/a", "hdl:1/2", "https://d.example/1"]) | st.text(min_size=1))
def test_a_stated_kind_never_changes_which_work_is_meant(kind, value):
    about = clean({"relation": [f"{kind}: {value.strip()}"]})
    assert about.relation_kinds == dict.fromkeys(clean({"relation": [value.strip()]}).relations, kind)
