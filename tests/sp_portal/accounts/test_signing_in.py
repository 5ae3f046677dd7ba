import re
import socket
from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from search.indexer import catch_up
from sp_portal.accounts import demo, tasks
from sp_portal.accounts.models import CacheEntry
from sp_portal.accounts.roles import Rank, managed_by, rank_of
from tests.factories import make_record, make_repository
from tests.sp_portal.accounts.people import PASSWORD, make_user, who

pytestmark = pytest.mark.django_db
LOCKED = "Too many failed login attempts"


def sign_in(client, login, password=PASSWORD, **headers):
    return client.post("/accounts/login/", {"login": login, "password": password}, **headers)


def sign_in_to_admin(client, login, password=PASSWORD):
    return client.post("/admin/login/", {"username": login, "password": password})


def sign_up(client, email="ada@example.org"):
    return client.post("/accounts/signup/", {"email": email, "password1": PASSWORD, "password2": PASSWORD}, follow=True)


def link_in(message):
    return re.search(r"https?://\S+", message.body)[0]


@pytest.mark.parametrize("login", ["ada", "ada@example.org", " Ada@Example.org "])
def test_a_person_signs_in_by_address_or_name(client, login):
    make_user("ada")
    assert sign_in(client, login).url == "/accounts/"
    assert who(client) == "ada"


@pytest.mark.parametrize(("door", "landing"), [(sign_in, "/accounts/"), (sign_in_to_admin, "/admin/")])
@pytest.mark.parametrize("email", ["", "help@example.org"])
def test_the_first_admin_signs_in_without_a_verified_address(client, mail, door, landing, email):
    User.objects.create_superuser("admin", email, PASSWORD)
    assert door(client, "admin").url == landing
    assert (who(client), mail) == ("admin", [])


@pytest.mark.parametrize("door", [sign_in, sign_in_to_admin])
def test_an_inactive_account_stays_out(client, door):
    make_user("ada", Rank.ADMIN)
    User.objects.update(is_active=False)
    door(client, "ada")
    assert not who(client)


@pytest.mark.parametrize("first", [sign_in, sign_in_to_admin])
@pytest.mark.parametrize("then", [sign_in, sign_in_to_admin])
def test_five_wrong_passwords_at_either_door_close_both(client, first, then):
    make_user("ada", Rank.ADMIN)
    for _ in range(5):
        assert LOCKED not in first(client, "ada", "wrong").text
    assert LOCKED in then(client, "ada").text
    assert not who(client)


def test_failures_count_against_the_client_behind_the_proxy(client, settings):
    settings.PROXIES = 1
    make_user("ada")
    for number in range(10):
        sign_in(client, f"user{number}", HTTP_X_FORWARDED_FOR=f"198.51.100.{number}, 203.0.113.7")
    assert LOCKED in sign_in(client, "ada", HTTP_X_FORWARDED_FOR="203.0.113.7").text
    sign_in(client, "ada", HTTP_X_FORWARDED_FOR="203.0.113.8")
    assert who(client) == "ada"


def test_the_addresses_of_one_ipv6_subscriber_count_as_one(client):
    for number in range(10):
        sign_in(client, f"user{number}", REMOTE_ADDR=f"2001:db8::{number}")
    assert LOCKED in sign_in(client, "ada", REMOTE_ADDR="2001:db8::ff").text


def test_attempts_are_counted_in_the_database_without_address_or_name_and_soon_forgotten(client, monkeypatch):
    sign_in(client, "ada@example.org", REMOTE_ADDR="203.0.113.7")
    stored = str(list(CacheEntry.objects.values_list("cache_key")))
    assert "login_failed" in stored and "203.0.113" not in stored and "example" not in stored
    later = timezone.now() + timedelta(minutes=61)
    monkeypatch.setattr(timezone, "now", lambda: later)
    tasks.tick()
    assert not CacheEntry.objects.exists()


@pytest.mark.parametrize("signup", [None, "institution"])
def test_sign_up_by_password_is_closed_until_it_is_opened(client, settings, signup):
    if signup:
        settings.SIGNUP = signup
    assert "Sign-up is closed" in sign_up(client).text
    assert "/accounts/signup/" not in client.get("/accounts/login/").text
    assert not User.objects.exists()


def test_a_new_account_opens_once_its_address_is_verified(client, settings, mail):
    settings.SIGNUP = "open"
    sign_up(client)
    sign_in(client, "ada")
    assert not who(client)
    client.post(link_in(mail[0]))
    sign_in(client, "ada@example.org")
    assert who(client) == "ada"


def test_signing_up_does_not_tell_who_has_an_account(settings, mail):
    settings.SIGNUP = "open"
    make_user("bob")
    known, unknown = sign_up(Client(), "bob@example.org"), sign_up(Client(), "ada@example.org")
    assert known.redirect_chain == unknown.redirect_chain
    assert User.objects.filter(email="bob@example.org").count() == 1


def test_asking_for_anothers_address_does_not_keep_them_from_signing_up(client, as_user, settings, mail):
    settings.SIGNUP = "open"
    as_user("bob")
    client.post("/accounts/email/", {"action_add": "", "email": "ada@example.org"})
    sign_up(Client())
    assert EmailAddress.objects.get(email="ada@example.org").user.username == "ada"


def test_an_address_changes_when_the_new_one_is_verified(client, as_user, mail):
    as_user("ada")
    assert "not verified" in client.post("/accounts/email/", {"action_add": "", "email": "a@b.org"}, follow=True).text
    assert User.objects.get().email == "ada@example.org"
    client.post(link_in(mail[0]))
    assert User.objects.get().email == EmailAddress.objects.get(verified=True, primary=True).email == "a@b.org"


def test_a_forgotten_password_is_reset_by_a_link_to_the_portals_own_address(client, settings, mail):
    settings.SITE_URL = "http://testserver"
    make_user("ada")
    client.post("/accounts/password/reset/", {"email": "ada@example.org"}, HTTP_HOST="localhost:1234")
    assert link_in(mail[0]).startswith("http://testserver/")
    client.post(client.get(link_in(mail[0])).url, {"password1": "another rare one", "password2": "another rare one"})
    sign_in(client, "ada", "another rare one")
    assert who(client) == "ada"


def test_an_unverified_address_cannot_reset_an_account_that_is_in_use(client, as_user, mail):
    as_user("ada", verified=False)
    assert Client().post("/accounts/password/reset/", {"email": "ada@example.org"}).status_code == 302
    assert mail == []


def test_the_contact_address_cannot_reset_the_first_admin(client, mail):
    User.objects.create_superuser("admin", "help@example.org", PASSWORD)
    client.post("/accounts/password/reset/", {"email": "help@example.org"})
    assert mail == []


@pytest.mark.parametrize("page", ["password/reset/", "password/reset/done/", "confirm-email/", "email/"])
def test_without_a_mail_server_no_page_says_that_it_sent_mail(client, as_user, mailoutbox, page):
    as_user("ada")
    for response in client.get(f"/accounts/{page}"), client.post(f"/accounts/{page}", {"email": "ada@example.org"}):
        assert "This portal sends no e-mail" in response.text
    assert mailoutbox == []


def test_without_a_mail_server_a_new_account_opens_at_once_and_is_not_verified(client, settings, mailoutbox):
    settings.SIGNUP = "open"
    assert "not verified" in sign_up(client).text
    assert (who(client), mailoutbox) == ("ada", [])


def test_a_mail_server_that_is_down_is_admitted_each_time(client, settings, mail):
    settings.SIGNUP = "open"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = deaf.getsockname()
        reset = {"email": "ada@example.org"}
        for response in sign_up(client), sign_in(client, "ada"), client.post("/accounts/password/reset/", reset):
            assert response.status_code == 503 and "could not be sent" in response.text


@pytest.mark.django_db(transaction=True)
def test_a_search_without_an_account_gets_no_cookie_and_asks_nothing_about_accounts(
    client, django_assert_max_num_queries
):
    make_record(make_repository(), title="Reef fish")
    catch_up()
    with django_assert_max_num_queries(20) as asked:
        response = client.get("/search?q=reef")
    assert "Sign in" in response.text and not response.cookies
    assert not re.search("auth_|account|session", " ".join(query["sql"] for query in asked))


def test_the_demo_has_an_account_for_each_role():
    repository = make_repository()
    passwords = dict(re.findall(r"(\w+) +with the password (\S+)", "\n".join(demo.seed())))
    assert len(set(passwords.values())) == 5
    for name, password in passwords.items():
        sign_in(client := Client(), name, password)
        assert who(client) == name
    users = User.objects.in_bulk(field_name="username")
    assert [rank_of(users[name]) for name in ("curator", "operator", "admin")] == ["reader", "operator", "admin"]
    assert list(managed_by(users["manager"])) == [repository]


@pytest.mark.slow
def test_a_command_starts_without_the_libraries_of_sign_in_or_harvesting(portal):
    portal.environment |= {
        "SP_PORTAL_OIDC_URL": "https://login.example.org",
        "SP_PORTAL_OIDC_CLIENT_ID": "portal",
        "SP_PORTAL_OIDC_SECRET": "s3",
        "PYTHONPROFILEIMPORTTIME": "1",
    }
    imported = set(re.findall(r"\| +(\S+)$", portal.run("export_records").stderr, re.MULTILINE))
    assert "allauth.account.adapter" in imported
    assert not imported & {"requests", "jwt", "cryptography", "numpy", "allauth.account.views"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SP_PORTAL_SIGNUP", "yes", "must be closed, institution or open"),
        ("SP_PORTAL_OIDC_URL", "http://login.example.org", "must begin with https://"),
        ("SP_PORTAL_OIDC_URL", "https://login.example.org", "SP_PORTAL_OIDC_CLIENT_ID"),
    ],
)
def test_a_bad_setting_is_named(portal, name, value, cause):
    portal.environment[name] = value
    problem = portal.run("check", check=False).stderr
    assert cause in problem and "Traceback" not in problem


@pytest.mark.parametrize("path", ["/accounts/password/reset/key/done/", "/accounts/confirm-email/"])
def test_the_last_page_of_a_reset_or_a_sign_up_leads_to_signing_in(client, db, mail, path):
    assert 'href="/accounts/login/"' in client.get(path).text
