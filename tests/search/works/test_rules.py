import pytest

from harvest.models import LogHead
from search.feed import next_batch
from tests.search.helpers import add

pytestmark = pytest.mark.django_db

TITLE = "Bleaching of coral reefs in the northern Red Sea"
PAPER = {"title": TITLE, "creators": ["Müller, Anna Lena", "Okafor, Ben"], "year": 2020}
ABSTRACT = "Warm summers have bleached the reefs of the northern Red Sea more often than before. " * 2
DOI = {"doi": "10.1000/reefs"}


def works(first, second, slugs=("north", "south")):
    for slug, fields in zip(slugs, (first, second), strict=True):
        add(slug=slug, **PAPER | fields)
    return len(next_batch(0, 0, LogHead.current()).documents)


def titled(first, second, **both):
    return {"title": first, **both}, {"title": second, **both}


COPIES = {
    "case and punctuation": titled(TITLE, f"{TITLE.upper()}."),
    "names written otherwise": ({}, {"creators": ["B. Okafor", "A. L. Muller"]}),
    "family name first without a comma": ({"creators": ["Wang, Wei"]}, {"creators": ["Wang Wei"]}),
    "only the first creator": ({}, {"creators": ["Müller, A."]}),
    "a slip of the pen": titled(TITLE, TITLE.replace("northern", "nothern")),
    "a subtitle left out": titled(TITLE, f"{TITLE}: evidence from satellites"),
    "an aside": titled(TITLE, f"{TITLE} (extended abstract)"),
    "both Chinese scripts": titled("紅海珊瑚礁白化研究", "红海珊瑚礁白化研究", creators=["王伟"]),
    "a DOI, online first": (DOI, DOI | {"year": 2021}),
    "a DOI on one only": (DOI, {}),
    "a DOI and a translated title": (DOI, DOI | {"title": "Korallenbleiche", "other_titles": [TITLE]}),
    "an arXiv DOI beside the journal's": (DOI, {"doi": "10.48550/arxiv.2001.01234"}),
    "a handle and no year": ({"identifiers": ["hdl:1/2"], "year": None}, {"identifiers": ["hdl:1/2"]}),
    "an umlaut written out": ({"creators": ["Müller, Anna"]}, {"creators": ["Mueller, Anna"]}),
    "an umlaut and a slip": ({}, {"title": TITLE.replace("northern", "nothern"), "creators": ["Mueller, A."]}),
    "a Chinese name with a comma": ({"creators": ["王伟"]}, {"creators": ["王, 伟"]}),
    "a DOI and names in two scripts": (DOI | {"creators": ["Иванов, И."]}, DOI | {"creators": ["Ivanov, I."]}),
    "a DOI and a short subtitle": titled(TITLE, f"{TITLE}: satellite evidence", **DOI),
    "a short title and initials": ({"title": "Coral reefs"}, {"title": "Coral reefs", "creators": ["Okafor, B."]}),
    "an editorial with its own DOI": titled("Editorial", "Editorial", **DOI),
}
OTHERS = {
    "editorials": titled("Editorial", "Editorial"),
    "prefaces": titled("Vorwort", "Vorwort"),
    "parts": titled(f"{TITLE}, part I", f"{TITLE}, part II"),
    "a part and the whole": titled(TITLE, f"{TITLE}: Part 2"),
    "lettered parts": titled(TITLE, f"{TITLE}. Part A"),
    "Chinese parts": titled("红海珊瑚礁白化研究（上）", "红海珊瑚礁白化研究（下）"),
    "parts with one DOI": titled(f"{TITLE} I", f"{TITLE} II", **DOI),
    "yearly reports": ({}, {"year": 2021}),
    "reports on two years": titled(f"{TITLE} 2018", f"{TITLE} 2019"),
    "an erratum": titled(TITLE, f"Erratum: {TITLE}"),
    "a correction with the paper's DOI": titled(TITLE, f"{TITLE} (Correction)", **DOI),
    "a volume's DOI": titled(TITLE, "Soils of the Sinai", **DOI),
    "two DOIs": (DOI, {"doi": "10.1000/other"}),
    "other creators": ({}, {"creators": ["Silva, Rui"]}),
    "namesakes": ({"creators": ["Smith, John"]}, {"creators": ["Smith, Mary"]}),
    "another word": titled(TITLE, TITLE.replace("northern", "southern")),
    "one letter that matters": titled(f"Nitrate and the {TITLE}", f"Nitrite and the {TITLE}", **DOI),
    "a negation": titled(f"{TITLE} is reversible", f"{TITLE} is not reversible"),
    "a word more and another abstract": (
        {"abstract": ABSTRACT},
        {"title": TITLE.replace("coral", "deep coral"), "abstract": "Divers went down to eighty metres. " * 4},
    ),
    "signs": titled("Programming in C", "Programming in C++"),
    "a paper and its data": (DOI | {"type": "journal article"}, DOI | {"type": "dataset"}),
    "a thesis and its paper": ({"type": "doctoral thesis"}, {"type": "journal article"}),
    "a book and its chapter": ({"type": "book"}, {"type": "book part"}),
    "a short title and no creators": titled("Coral reefs", "Coral reefs", creators=[]),
    "a study's protocol": titled(TITLE, f"{TITLE}: study protocol"),
    "data with no type": titled(TITLE, f"Data from: {TITLE}"),
    "a review that names the authors": (
        {},
        {"title": f"Review: {TITLE}", "creators": ["Silva, R.", *PAPER["creators"]]},
    ),
    "a German second part": titled(TITLE, f"{TITLE}. Zweiter Teil"),
    "a Russian erratum": titled(TITLE, f"Исправление: {TITLE}"),
    "a Korean erratum": titled("한국 노인의 건강 상태에 관한 연구", "한국 노인의 건강 상태에 관한 연구 (정정)"),
    "another country": titled(
        "Malaria control among children in Sudan", "Malaria control among children in South Sudan"
    ),
    "another direction": titled("Migration of skilled workers from Poland", "Migration of skilled workers to Poland"),
    "for and against": titled("The case for a universal basic income", "The case against a universal basic income"),
    "a letter that looks like a word": titled(f"{TITLE} and hepatitis A in divers", f"{TITLE} and hepatitis in divers"),
    "another prefix": titled(f"{TITLE} by absorption", f"{TITLE} by adsorption"),
    "another ending": titled(f"{TITLE} and its employers", f"{TITLE} and its employees"),
    "two degrees": ({"type": "master thesis"}, {"type": "doctoral thesis"}),
    "unknown creators": titled("Portrait of a woman", "Portrait of a woman", creators=["Unknown"]),
    "two senates": titled(*["Minutes of the meeting of the faculty senate"] * 2, creators=[]),
    "two ministries": [
        {"title": "Strategic plan", "creators": [f"Ministry of Health, {x}"]} for x in ("Kenya", "Peru")
    ],
    "a short title and other given names": [
        {"title": "Coral reefs", "creators": [f"Smith, {x}"]} for x in ("John", "Jane")
    ],
    "a short title and other dates": [{"title": "Grain market commentary", "date": x} for x in ("2020-02", "2020-09")],
    "a short title and other abstracts": [
        {"title": "Case study", "abstract": x} for x in (ABSTRACT, "A boy fell. " * 20)
    ],
    "no title": titled(None, None, **DOI),
}


@pytest.mark.parametrize("case", COPIES)
def test_copies_are_one_work(case):
    assert works(*COPIES[case]) == 1


@pytest.mark.parametrize("case", OTHERS)
def test_lookalikes_stay_apart(case):
    assert works(*OTHERS[case]) == 2


@pytest.mark.parametrize(("shared", "total"), [({}, 2), (DOI, 1), ({"abstract": ABSTRACT}, 1)])
def test_within_a_repository_a_title_is_not_enough(shared, total):
    assert works(shared, shared, ("north", "north")) == total


@pytest.mark.parametrize(
    "items",
    [
        ({"date": "2020-01"}, {"date": "2020-02"}),
        ({"type": "still image"}, {"type": "still image"}),
        ({"identifiers": ["hdl:1/2"]}, {"identifiers": ["hdl:1/3"]}),
    ],
)
def test_items_of_a_series_with_one_description_stay_apart(items):
    assert works(*(each | {"abstract": ABSTRACT} for each in items), ("north", "north")) == 2


def test_a_record_that_could_be_either_of_two_works_joins_neither():
    add(slug="west", **PAPER)
    assert works(DOI, {"doi": "10.1000/other"}) == 3


def test_a_doubt_does_not_part_what_an_identifier_joins():
    add(slug="north", **PAPER)
    assert works(DOI, DOI) == 2
