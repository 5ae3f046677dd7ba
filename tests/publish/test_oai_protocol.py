import re
from base64 import urlsafe_b64encode
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from harvest.oai.items import OAI
from publish.models import Identity, first_namespace
from publish.oai import lists
from publish.oai.tokens import Place
from tests.factories import delete_record, make_record, make_repository
from tests.publish.helpers import ids_of, make_collection, make_records

LIST = "verb=ListRecords&metadataPrefix=oai_dc"


def made_at(repository, moment):
    with patch("django.utils.timezone.now", return_value=datetime.fromisoformat(moment).replace(tzinfo=UTC)):
        return make_record(repository, title=moment)


def test_identify_is_complete_with_default_settings(oai):
    identify = {etree.QName(part).localname: part.text for part in oai.ask("Identify")[2]}
    assert list(identify) == [
        *("repositoryName", "baseURL", "protocolVersion", "adminEmail"),
        *("earliestDatestamp", "deletedRecord", "granularity", "description"),
    ]
    assert identify["baseURL"] == "http://testserver/oai"
    assert identify["deletedRecord"] == "persistent"
    assert re.fullmatch(r"\S+@(\S+\.)+\S+", identify["adminEmail"])


def test_identify_gives_the_configured_address_and_contact(oai, settings):
    settings.SITE_URL, settings.CONTACT_EMAIL = "https://portal.example.org", "The desk <desk@example.org>"
    reply = oai.ask("Identify")
    assert reply.findtext(f".//{OAI}baseURL") == "https://portal.example.org/oai"
    assert reply.findtext(f".//{OAI}adminEmail") == "desk@example.org"


def test_no_datestamp_precedes_the_earliest(oai, repository):
    made_at(repository, "2001-02-03T04:05:06")
    assert oai.ask("Identify").findtext(f".//{OAI}earliestDatestamp") == "2001-02-03T04:05:06Z"


def test_identifiers_do_not_follow_the_site_url(oai, repository, settings):
    make_records(repository, 1)
    before = oai.headers()
    settings.SITE_URL = "https://moved.example.org"
    assert oai.headers() == before


@pytest.mark.parametrize(
    ("url", "pattern"),
    [("https://Portal.example.org:8443", r"portal\.example\.org"), ("http://10.0.0.1", r"sp-\w{8}\.invalid")],
)
def test_the_first_namespace_is_the_domain_if_there_is_one(settings, url, pattern):
    settings.SITE_URL = url
    assert re.fullmatch(pattern, first_namespace())


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("", "badVerb"),
        ("verb=identify", "badVerb"),
        ("verb=Identify&verb=Identify", "badVerb"),
        ("verb=Identify&set=a", "badArgument"),
        ("verb=ListRecords", "badArgument"),
        ("verb=GetRecord&metadataPrefix=oai_dc", "badArgument"),
        ("verb=GetRecord&metadataPrefix=oai_dc&identifier=%25zz", "badArgument"),
        ("verb=GetRecord&metadataPrefix=oai_dc&identifier=a%00", "badArgument"),
        (f"{LIST}&metadataPrefix=oai_dc", "badArgument"),
        (f"{LIST}&resumptionToken=a", "badArgument"),
        (f"{LIST}&set=a+b", "badArgument"),
        (f"{LIST}&from=", "badArgument"),
        (f"{LIST}&from=2020-02-30", "badArgument"),
        (f"{LIST}&from=2020-01", "badArgument"),
        (f"{LIST}&from=2020-01-01T00:00:00", "badArgument"),
        (f"{LIST}&from=2020-01-01&until=2021-01-01T00:00:00Z", "badArgument"),
        (f"{LIST}&from=2021-01-01&until=2020-01-01", "badArgument"),
        ("verb=ListRecords&resumptionToken=junk", "badResumptionToken"),
        ("verb=ListSets&resumptionToken=junk", "badResumptionToken"),
        ("verb=ListRecords&metadataPrefix=none", "cannotDisseminateFormat"),
        ("verb=GetRecord&metadataPrefix=oai_dc&identifier=oai:a.b:c", "idDoesNotExist"),
        ("verb=ListMetadataFormats&identifier=oai:a.b:c", "idDoesNotExist"),
        (f"{LIST}&set=none", "noRecordsMatch"),
        (f"{LIST}&set=repository:none", "noRecordsMatch"),
        (f"{LIST}&from=9999-12-31", "noRecordsMatch"),
        (f"{LIST}&until=0001-01-01", "noRecordsMatch"),
    ],
)
def test_a_faulty_request_gets_its_error_and_is_echoed_only_if_well_formed(oai, repository, query, code):
    make_records(repository, 1)
    _, request, error = oai.raw(query)
    assert error.get("code") == code
    assert bool(request.attrib) == (code not in ("badVerb", "badArgument"))


@settings(max_examples=60)
@given(
    verb=st.sampled_from(["ListRecords", "GetRecord", "ListMetadataFormats", "ListSets"]),
    arguments=st.dictionaries(
        st.sampled_from(["identifier", "metadataPrefix", "set", "from", "resumptionToken"]),
        st.text() | st.just("oai_dc") | st.binary().map(lambda raw: urlsafe_b64encode(raw).decode()),
        max_size=2,
    ),
)
def test_any_arguments_get_a_well_formed_reply(oai, verb, arguments):
    assert oai.ask(verb, **arguments)[2].tag in (f"{OAI}error", OAI + verb)


@pytest.mark.parametrize("charset", ["", "; charset=UTF-8", "; charset=ISO-8859-1"])
def test_a_form_post_in_any_charset_needs_no_csrf_token(db, charset):
    content_type = f"application/x-www-form-urlencoded{charset}"
    response = Client(enforce_csrf_checks=True).post("/oai", "verb=Identify", content_type)
    assert etree.fromstring(response.content)[2].tag == f"{OAI}Identify"


def test_a_token_from_beyond_the_log_is_bad_and_not_the_end_of_the_list(oai, repository):
    make_records(repository, 2)
    token = Place("oai_dc", "", None, after=500, cursor=500, size=None).token
    assert oai.error("ListRecords", resumptionToken=token) == "badResumptionToken"


@pytest.mark.parametrize("verb", ["ListRecords", "ListIdentifiers"])
def test_a_split_list_counts_its_records_and_ends_with_an_empty_token(oai, repository, verb):
    delete_record(make_records(repository, 6)[0])
    tokens = [page.find(f".//{OAI}resumptionToken") for page in oai.pages(verb)]
    assert [(token.get("cursor"), token.get("completeListSize"), bool(token.text)) for token in tokens] == [
        ("0", "6", True),
        ("3", "6", False),
    ]


def test_a_list_of_one_page_has_no_token(oai, repository):
    make_records(repository, 3)
    assert [page.find(f".//{OAI}resumptionToken") for page in oai.pages()] == [None]


def test_a_token_sent_again_gives_the_same_page(oai, repository):
    make_records(repository, 7)
    token = next(oai.pages()).findtext(f".//{OAI}resumptionToken")
    first, again = (etree.tostring(oai.ask("ListRecords", resumptionToken=token)[2]) for _ in range(2))
    assert first == again


def test_a_page_of_large_records_ends_early(oai, repository, monkeypatch):
    records = make_records(repository, 3)
    monkeypatch.setattr(lists, "PAGE_BYTES", 10)
    assert len(list(oai.pages())) == 3
    assert oai.ids() == ids_of(records)


def test_changes_during_a_list_lose_no_record(oai, repository):
    records = make_records(repository, 7)
    pages = oai.pages()
    next(pages)
    delete_record(records[0])
    make_record(repository, records[4].oai_identifier, title="Edited")
    rest = [found.text.rpartition(":")[2] for page in pages for found in page.iter(f"{OAI}identifier")]
    assert rest == ids_of(records[number] for number in (3, 5, 6, 0, 4))


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ({"from": "2020-01-02"}, [1, 2, 3, 4, 5]),
        ({"until": "2020-01-02"}, [0, 1, 2, 3, 4]),
        ({"from": "2020-01-02", "until": "2020-01-02"}, [1, 2, 3, 4]),
        ({"from": "2020-01-02T12:00:00Z", "until": "2020-01-02T12:00:00Z"}, [2, 3]),
        ({"from": "0001-01-01", "until": "9999-12-31"}, [0, 1, 2, 3, 4, 5]),
    ],
)
def test_from_and_until_are_inclusive(oai, repository, period, expected):
    moments = ["01T23:59:59.9", "02T00:00:00", "02T12:00:00", "02T12:00:00.9", "02T23:59:59.9", "03T00:00:00"]
    records = [made_at(repository, f"2020-01-{moment}") for moment in moments]
    assert oai.ids(**period) == ids_of(records[number] for number in expected)


def test_a_tombstone_is_dated_at_deletion_and_has_only_a_header(oai, repository):
    record = made_at(repository, "2020-01-01T00:00:00")
    delete_record(record)
    item = oai.get(record)
    assert (item.is_deleted, item.metadata, item.about) == (True, None, "")
    assert oai.ids(from_="2021-01-01", set="repository:sample") == [record.public_id]


def test_a_record_has_one_identifier(oai, repository):
    (record,) = make_records(repository, 1)
    assert oai.get(record).identifier == f"oai:{Identity.objects.get().namespace}:{record.public_id}"
    assert oai.error("GetRecord", identifier=record.public_id, metadataPrefix="oai_dc") == "idDoesNotExist"


def test_every_set_lists_exactly_the_records_whose_headers_name_it(oai, repository):
    other = make_repository("other")
    article = make_record(repository, title="a", rights="openAccess", type="article")
    data = make_record(repository, title="b", rights="openAccess", type="dataset")
    funded = make_record(other, title="c", rights="closedAccess", relation="info:eu-repo/grantAgreement/EC/FP7/1")
    unknown = make_record(other, title='"access":"open"')
    make_collection("rivers", [data, funded], former=[article])
    expected = {
        "driver": [article],
        "openaire": [article, data, funded],
        "repository": [article, data, funded, unknown],
        "repository:other": [funded, unknown],
        "repository:sample": [article, data],
        "collection": [data, funded],
        "collection:rivers": [data, funded],
    }
    assert [spec.text for spec in oai.ask("ListSets").iter(f"{OAI}setSpec")] == list(expected)
    for spec, members in expected.items():
        named = [header for header in oai.headers() if any(each.startswith(spec) for each in header.sets)]
        assert oai.headers(set=spec) == named
        assert oai.ids(set=spec) == ids_of(members)


def test_a_set_is_followed_past_a_long_run_of_outsiders(oai, repository):
    make_records(repository, 9, rights="openAccess", type="dataset")
    article = make_record(repository, title="a", rights="openAccess", type="article")
    assert oai.ids(set="driver") == [article.public_id]


@pytest.mark.parametrize("spec", ["driver", "openaire", "collection:rivers"])
def test_a_deletion_is_announced_in_the_sets_that_held_the_record(oai, repository, spec):
    record = make_record(repository, title="a", rights="openAccess")
    make_collection("rivers", [], former=[record])
    delete_record(record)
    assert [(header.is_deleted, spec in header.sets) for header in oai.headers(set=spec)] == [(True, True)]


def test_the_queries_for_a_page_do_not_grow_with_it(oai, repository, monkeypatch, django_assert_max_num_queries):
    make_records(repository, 30)
    monkeypatch.setattr(lists, "PAGE_SIZE", 30)
    with django_assert_max_num_queries(12):
        assert len(oai.ids()) == 30
