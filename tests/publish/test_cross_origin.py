import pytest


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_a_page_of_another_site_reads_answers_and_errors_with_or_without_a_token(page, live_server, server):
    page.goto(server.publish("/widget", "<title>A library's page</title>", "text/html"))
    call = "([url, headers]) => fetch(url, {headers}).then(got => [got.status, got.headers.get('WWW-Authenticate')])"
    url = f"{live_server.url}/api/v1/repositories"
    assert page.evaluate(call, [url, {}]) == [200, None]
    assert page.evaluate(call, [url, {"Authorization": "Bearer unknown"}]) == [401, 'Bearer error="invalid_token"']
