import json
import logging
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sp_portal.operations.logs import JSONFormatter, TextFormatter
from sp_portal.operations.masking import masked


@pytest.fixture(params=[JSONFormatter, TextFormatter])
def log(request):
    handler = logging.StreamHandler(StringIO())
    handler.setFormatter(request.param())
    logging.root.addHandler(handler)
    yield handler.stream.getvalue
    logging.root.removeHandler(handler)


@pytest.mark.django_db
@pytest.mark.parametrize(("path", "route"), [("/search", "/search"), ("/api/v1/search", "/api/v1/<route>")])
def test_a_failed_request_is_logged_by_its_route_without_address_or_query(client, log, monkeypatch, path, route):
    def fail(form):
        raise ZeroDivisionError(f"cannot search for {form.data['q']}")

    monkeypatch.setattr("search.forms.SearchForm.is_valid", fail)
    client.raise_request_exception = False
    words, address = "rare disease", "93.184.216.34"

    assert client.get(path, {"q": words}, REMOTE_ADDR=address).status_code == 500

    assert "ZeroDivisionError" in log()
    assert route in log()
    assert "disease" not in log()
    assert address not in log()


def test_a_refused_request_leaves_its_path_and_headers_out(client, log):
    client.get("/feeds/private-token", headers={"Host": "93.184.216.34"})

    assert "another host" in log()
    assert "private-token" not in log()
    assert "93.184" not in log()


def test_the_web_server_logs_no_query(log):
    logging.getLogger("gunicorn.error").error("Error handling request %s", "/search?q=disease")

    assert "A request failed" in log()
    assert "disease" not in log()


def test_secrets_are_masked_in_messages_and_tracebacks(log, settings, monkeypatch):
    monkeypatch.setenv("EMAIL_URL", "smtp://me:open%20sesame@mail.example.org")
    error = ValueError(f"{settings.SECRET_KEY} at https://user:hunter2@example.org/oai")

    logging.getLogger("harvest").error("Refused: %s", "open sesame", exc_info=error)

    assert "Refused: ***" in log()
    assert "ValueError: *** at https://***@example.org/oai" in log()


def test_a_json_entry_is_one_line():
    record = logging.LogRecord("harvest", logging.WARNING, "", 0, "two\nlines", (), None)

    [line] = JSONFormatter().format(record).splitlines()

    assert json.loads(line).items() >= {"level": "WARNING", "logger": "harvest", "message": "two\nlines"}.items()


@given(st.text("XYZ789/#?@:%", min_size=4))
def test_a_password_is_masked_whatever_marks_it_has(password):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DATABASE_URL", url := f"postgres://portal:{password}@db/portal")

        assert password not in masked(f"cannot use {url}")
