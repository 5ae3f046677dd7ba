import os
import subprocess
from urllib.parse import quote

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given
from hypothesis import strategies as st

from sp_portal.settings.environment import Environment
from tests.installation import MANAGE


def having(value):
    env = Environment()
    env.ENVIRON = {"NAME": value}
    return env


@pytest.mark.parametrize("password", ["ab/cd", "12/cd", "ab#cd", "12?cd", "a@b/cd"])
def test_a_bare_mark_in_a_password_is_named_and_not_quoted(password):
    for read in having(f"postgres://u:{password}@db/portal").database, having(f"smtp://u:{password}@mail").mail:
        with pytest.raises(ImproperlyConfigured, match=r"^NAME has /, \? or # in its password") as refusal:
            read("NAME")
        assert "cd" not in str(refusal.value)


@given(st.text("aZ9/#?@:%[]= ", min_size=1))
def test_an_encoded_password_is_read_whatever_marks_it_has(password):
    assert having(f"postgres://u:{quote(password, safe='')}@db/portal").database("NAME")["PASSWORD"] == password


@pytest.mark.parametrize(
    "url",
    ["postgres:///portal", "postgres://u@//run/db/portal", " postgresql://db:1/portal?user=me@db\n"],
)
def test_the_usual_forms_of_a_database_url_are_read(url):
    assert having(url).database("NAME")["NAME"] == "portal"


@pytest.mark.parametrize("url", ["db/portal", "postgres://", "postgres://db", "postgres://u:pw/p", "mysql://db/p"])
def test_a_half_typed_database_url_is_refused(url):
    with pytest.raises(ImproperlyConfigured, match="NAME must be like postgres://"):
        having(url).database("NAME")


@pytest.mark.parametrize("url", ["mail.example.org", "smtp://", "smtp://u:password"])
def test_a_half_typed_mail_url_is_refused(url):
    with pytest.raises(ImproperlyConfigured, match="NAME must be like smtp"):
        having(url).mail("NAME")


def test_a_number_that_is_none_is_named():
    with pytest.raises(ImproperlyConfigured, match="NAME must be a whole number, not “ninety”"):
        having("ninety").int("NAME", 90)


def test_a_number_left_blank_has_its_default():
    assert having("").int("NAME", 90) == 90


@pytest.mark.parametrize("url", ["search.example.org", "https://example.org/portal"])
def test_a_public_address_that_cannot_work_is_refused_before_it_names_our_records(tmp_path, url):
    variables = {"SP_PORTAL_HOME": str(tmp_path), "SP_PORTAL_URL": url, "DATABASE_URL": ""}

    done = subprocess.run([*MANAGE, "export_repositories"], env=os.environ | variables, text=True, capture_output=True)

    assert done.stderr.startswith("SP Portal cannot start: SP_PORTAL_URL must be like")
    assert not (tmp_path / "portal.sqlite3").exists()
