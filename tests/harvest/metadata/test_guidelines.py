import pytest
from lxml import etree

from harvest.metadata.guidelines.checks import ADVICE, ERROR, Tally, score
from harvest.metadata.guidelines.records import check_record
from sp_portal.samples.provider import dublin_core
from tests.harvest.metadata.records import OPENAIRE

EU = "info:eu-repo/semantics/"
SOUND = {
    "title": "Tides where n<k", "creator": "Ng, Ada", "date": "2020-05", "identifier": "https://r.example/7",
    "subject": "tides", "description": "On tides.", "publisher": "Sea Press", "language": "eng",
    "format": "application/pdf", "source": "Sea 1", "type": [f"{EU}article", f"{EU}publishedVersion"],
    "rights": [f"{EU}openAccess", "CC BY"],
}  # fmt: skip


def failures(profile, xml):
    return {check.name for check, verdict in check_record(profile, etree.fromstring(xml)) if verdict is not True}


@pytest.mark.parametrize(
    ("profile", "xml"), [("driver", dublin_core(**SOUND)), ("openaire3", dublin_core(**SOUND)), ("openaire4", OPENAIRE)]
)
def test_a_sound_record_fails_nothing(profile, xml):
    assert failures(profile, xml) == set()


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({"title": " "}, {"title"}), ({"date": "2020-05-01T10:00:00Z"}, {"date"}), ({"date": "2020-13"}, {"date"}),
        ({"date": ["2020", "2021"]}, {"single-date"}), ({"identifier": "7"}, {"identifier"}),
        ({"type": ["Article", *SOUND["type"]]}, {"type-term"}), ({"language": "en_US"}, {"language-code"}),
        ({"language": "nld/dut"}, set()), ({"rights": "Open"}, {"access"}), ({"title": "<i>Tides</i>"}, {"plain-text"}),
        ({"rights": [f"{EU}embargoedAccess", "CC BY"]}, {"embargo", "scope"}), ({"audience": "All"}, {"elements"}),
        ({"relation": "info:eu-repo/grantAgreement/EC/123"}, {"grant"}),
        ({"relation": "info:eu-repo/grantAgreement/EC/FP7/123/EU//TD"}, set()),
        ({"relation": f"{EU}altIdentifier/issn/0378-5955"}, {"relation"}),
    ],
)  # fmt: skip
def test_openaire_3_names_the_fault(change, failed):
    assert failures("openaire3", dublin_core(**SOUND | change)) == failed


def test_driver_takes_only_open_texts():
    assert failures("driver", dublin_core(**SOUND | {"rights": f"{EU}closedAccess"})) == {"open"}


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ('"Issued"', '"Created"', {"date"}), ('"Collected"', '"Issued"', {"date"}), ("c_2f33", "c_0000", {"type"}),
        ("c_2f33", "c_6501", {"version"}), ('"URL"', '"Handle"', set()), ('"URL"', '"local"', {"identifier"}),
        (" rightsURI=", " uri=", set()), ('c_abf2">open', 'c_f1cf">open', {"embargo"}), (">EC<", "><", {"funder"}),
        (' nameIdentifierScheme="ORCID"', "", {"creator-form"}), (' contributorType="Supervisor"', "", {"contributor"}),
    ],
)  # fmt: skip
def test_openaire_4_names_the_fault(old, new, failed):
    assert failures("openaire4", OPENAIRE.replace(old, new)) == failed


def test_the_score_weighs_errors_most_and_leaves_out_what_was_not_checked():
    assert score([Tally(ERROR, 10, 5), Tally(ADVICE, 10, 0), Tally(ERROR, 0, 0)]) == pytest.approx(100 * 3.5 / 6)
