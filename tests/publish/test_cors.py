import pytest

pytestmark = pytest.mark.django_db

ELSEWHERE = {"Origin": "https://library.example"}


def test_a_page_on_another_site_may_read_the_description_of_the_api(client):
    assert client.get("/api/v1/openapi.json", headers=ELSEWHERE)["Access-Control-Allow-Origin"] == "*"
