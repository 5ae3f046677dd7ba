import pytest

pytestmark = pytest.mark.django_db

ELSEWHERE = {"Origin": "https://library.example"}


@pytest.mark.parametrize(("route", "status"), [("records", 200), ("records/none", 404), ("openapi.json", 200)])
def test_a_page_on_another_site_may_read_the_api(client, route, status):
    response = client.get(f"/api/v1/{route}", headers=ELSEWHERE)
    assert (response.status_code, response["Access-Control-Allow-Origin"]) == (status, "*")


def test_a_browser_is_told_that_it_may_send_a_token(client):
    response = client.options("/api/v1/records", headers=ELSEWHERE | {"Access-Control-Request-Method": "GET"})
    assert (response.status_code, response["Access-Control-Allow-Origin"]) == (204, "*")
    assert "Authorization" in response["Access-Control-Allow-Headers"]
