import pytest
from django.core.exceptions import ValidationError

from search.indexer import catch_up
from search.query.parser import parse
from tests.search.helpers import add, titles


@pytest.fixture
def records(db):
    add("Breast cancer screening", type="journal article", creators=["O'Brien, Mary"])
    add("Cancers of the breast", type="review article", creators=["Ata, D."])
    add("Breast canal anatomy", type="doctoral thesis")
    catch_up()


@pytest.mark.parametrize(
    ("q", "found"),
    [
        ("type:article", {"Breast cancer screening", "Cancers of the breast"}),
        ('type:"review article"', {"Cancers of the breast"}),
        ("type:thesis", {"Breast canal anatomy"}),
        ("type:Dissertation", {"Breast canal anatomy"}),
        ('"breast canc*"', {"Breast cancer screening"}),
        ('"canc*"', {"Breast cancer screening", "Cancers of the breast"}),
        ("obrien", {"Breast cancer screening"}),
        ("breast author:OBrien", {"Breast cancer screening"}),
        ("data", set()),
    ],
)
def test_a_query_finds_what_a_reader_expects(records, q, found):
    assert set(titles(q)) == found


def test_the_begun_word_of_a_phrase_is_marked_whole(records, client):
    assert "<mark>Breast cancer</mark>" in client.get("/search", {"q": '"breast canc*"'}).text


def test_stars_in_phrases_count_towards_the_limit():
    with pytest.raises(ValidationError, match="at most 10"):
        parse(" ".join(f'"breast canc{number}*"' for number in range(11)))
