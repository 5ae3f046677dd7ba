import pytest

pytestmark = pytest.mark.django_db

ELSEWHERE = {"Origin": "https://library.example"}


def test_a_page_on_another_site_may_read_the_description_of_the_api(client):
    assert client.get("/api/v1/openapi.json", headers=ELSEWHERE)["Access-Control-Allow-Origin"] == "*"


def test_a_browser_is_told_that_it_may_send_a_token(client):
    response = client.options("/api/v1/openapi.json", headers=ELSEWHERE | {"Access-Control-Request-Method": "GET"})
    assert (response.status_code, response["Access-Control-Allow-Origin"]) == (204, "*")
    assert "Authorization" in response["Access-Control-Allow-Headers"]
