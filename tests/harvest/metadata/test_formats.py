import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from harvest.metadata import Description, describe, is_known
from harvest.metadata.guidelines.records import RECORD_CHECKS, check_record
from tests.harvest.metadata.records import ALL, FILE, MARCXML, MODS, OPENAIRE, PAGE


def read(xml):
    return describe(etree.fromstring(xml))


@pytest.mark.parametrize("name", ALL)
def test_the_same_work_comes_out_of_every_format(name):
    work = read(ALL[name])
    assert (work.title, work.creators, work.contributors) == ("The tides: a study", ["Ng, Ada"], ["Berg, Bo"])
    assert (work.date, work.url, work.abstract) == ("2020-05", PAGE, "On tides.")
    assert (work.languages, work.is_language_detected, work.type, work.access) == (["eng"], False, "book", "open")


@pytest.mark.parametrize("name", ["mods", "mets", "didl", "openaire", "xoai"])
def test_only_the_works_own_files_are_documents(name):
    assert read(ALL[name]).documents == [FILE]


@pytest.mark.parametrize("name", ["mods", "datacite", "openaire"])
def test_an_orcid_stays_with_its_name(name):
    assert read(ALL[name]).orcids == {"Ng, Ada": "0000-0002-1825-0097"}


def test_a_host_is_the_source_and_lends_no_doi():
    work = read(MODS)
    assert (work.source, work.doi, work.relations) == ("Sea Series", None, ["doi:10.1234/series"])


def test_openaire_gives_grants_and_the_licence():
    work = read(OPENAIRE)
    assert (work.grants, work.licence) == (["EC/H2020/1%2F2"], "https://creativecommons.org/licenses/by/4.0/")


def test_the_dates_of_an_embargo_are_not_the_date_of_publication():
    work = read(OPENAIRE.replace("c_abf2", "c_f1cf").replace("Collected", "Accepted").replace("Issued", "Available"))
    assert (work.date, work.embargo_end) == (None, "2020-05")


def test_editors_stand_for_a_work_without_authors():
    edited = MARCXML.replace('tag="100"', 'tag="999"').replace("illustrator", "editor")
    assert read(edited).creators == ["Berg, Bo"]


def test_mets_may_hold_mods_without_its_root():
    xml = """<mets xmlns="http://www.loc.gov/METS/" xmlns:m="http://www.loc.gov/mods/v3"><dmdSec><mdWrap><xmlData>
        <m:name><m:namePart>Ng, Ada</m:namePart></m:name>
        <m:titleInfo>Tides</m:titleInfo></xmlData></mdWrap></dmdSec></mets>"""
    assert (read(xml).title, read(xml).creators) == ("Tides", ["Ng, Ada"])


@pytest.mark.parametrize("xml", ['<a xmlns="urn:example"><title>Tides</title></a>', "<title>Tides</title>"])
def test_an_unknown_format_gives_an_empty_description(xml):
    assert read(xml) == Description()


def test_dublin_core_is_read_though_its_root_has_the_wrong_namespace():
    assert read('<dc><title xmlns="http://purl.org/dc/elements/1.1/">Tides</title></dc>').title == "Tides"


def test_a_namespace_is_known_however_it_ends():
    assert is_known("https://www.loc.gov/mods/v3/")
    assert not is_known("urn:example")


@given(st.sampled_from(list(ALL.values())), st.randoms(use_true_random=False))
def test_no_damage_to_a_record_raises(xml, random):
    root = etree.fromstring(xml)
    for element in random.sample(list(root.iterdescendants()), 6):
        damage = random.randrange(4)
        if damage == 0:
            element.clear()
        elif damage == 1:
            element.attrib.clear()
        elif damage == 2:
            element.insert(0, random.choice([etree.Comment("x"), etree.PI("x"), etree.Element("x")]))
        else:
            root.append(element)
    assert isinstance(describe(root), Description)
    assert all(list(check_record(profile, root)) for profile in RECORD_CHECKS)


def test_dspaces_notes_on_a_person_are_not_published_as_names():
    given = [
        ("creator", "", "Ng, Ada"),
        ("creator", "ID", "12345678909"),
        ("contributor", "authoremail", "a@b.example"),
    ]
    fields = "".join(f'<field mdschema="dc" element="{e}" qualifier="{q}">{value}</field>' for e, q, value in given)
    work = read(f'<dim xmlns="http://www.dspace.org/xmlns/dspace/dim">{fields}</dim>')
    assert (work.creators, work.contributors) == (["Ng, Ada"], [])


def test_a_placeholder_in_marcs_fixed_data_does_not_hide_the_imprints_date():
    fixed = f'<controlfield tag="008">{"200101s0000":40}</controlfield>'
    imprint = '<datafield tag="260"><subfield code="c">1999</subfield></datafield>'
    assert read(f'<record xmlns="http://www.loc.gov/MARC21/slim">{fixed}{imprint}</record>').date == "1999"
