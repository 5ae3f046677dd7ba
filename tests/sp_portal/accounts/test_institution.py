import socket

import pytest
import requests
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User

from tests.sp_portal.accounts.people import PASSWORD, make_user, who

pytestmark = pytest.mark.django_db
LOGIN = "/accounts/oidc/institution/login/"


def through(provider, client, process="login", **claims):
    provider.claims |= claims
    there = client.post(LOGIN, {"process": process}).url
    back = requests.post(there, allow_redirects=False, timeout=30).headers["Location"]
    return client.get(back, follow=True)


def test_closed_sign_up_is_closed_through_the_institution_too(client, provider):
    assert "Sign-up is closed" in through(provider, client).text
    assert not User.objects.exists()


@pytest.mark.parametrize("signup", ["institution", "open"])
def test_the_first_sign_in_makes_a_reader_with_a_verified_address(client, provider, settings, mail, signup):
    settings.SIGNUP = signup
    through(provider, client, email="Ada@Example.org", preferred_username="admin")
    user = User.objects.get()
    assert (who(client), user.get_full_name(), user.is_staff, mail) == ("ada", "Ada Ng", False, [])
    assert EmailAddress.objects.get(verified=True, primary=True).email == user.email == "ada@example.org"


def test_an_address_that_both_sides_have_verified_links_the_accounts(client, provider):
    ada = make_user("ada")
    through(provider, client)
    assert who(client) == "ada" and SocialAccount.objects.get().user == ada


@pytest.mark.parametrize("claim", [False, "false", None])
def test_an_address_that_the_provider_has_not_verified_links_nothing(client, provider, settings, claim):
    settings.SIGNUP = "open"
    ada = make_user("ada")
    through(provider, client, email_verified=claim)
    newcomer = SocialAccount.objects.get().user
    assert newcomer != ada and who(client) == newcomer.username
    assert newcomer.email == "" and not newcomer.emailaddress_set.exists()


def test_an_address_that_we_have_not_verified_links_nothing(client, provider, settings):
    settings.SIGNUP = "open"
    make_user("ada", verified=False)
    assert "Another account has this address" in through(provider, client).text
    assert not who(client) and not SocialAccount.objects.exists()


def test_a_person_who_is_signed_in_connects_and_disconnects_the_institution(client, provider, as_user):
    bob = as_user("bob")
    through(provider, client, process="connect")
    account = SocialAccount.objects.get(user=bob)
    assert "Disconnect" in client.get("/accounts/oidc/").text
    client.post("/accounts/oidc/", {"account": account.pk})
    assert not SocialAccount.objects.exists()


def test_an_account_of_the_institution_cannot_give_itself_a_password(client, provider, settings, mail):
    settings.SIGNUP = "institution"
    assert "/accounts/password/" not in through(provider, client).text
    response = client.post("/accounts/password/set/", {"password1": PASSWORD, "password2": PASSWORD})
    assert "an admin can set it" in response.text
    client.logout()
    client.post("/accounts/password/reset/", {"email": User.objects.get().email})
    assert mail == [] and not User.objects.get().has_usable_password()


def test_its_accounts_can_get_passwords_once_the_portal_has_no_provider(client, provider, settings, mail):
    settings.SIGNUP = "institution"
    through(provider, client)
    client.logout()
    settings.INSTITUTION = {}
    client.post("/accounts/password/reset/", {"email": User.objects.get().email})
    assert "/password/reset/key/" in mail[0].body


def test_a_callback_that_we_did_not_ask_for_signs_nobody_in(client, provider):
    assert "Signing in failed" in client.get(f"{LOGIN}callback/?code=x&state=y").text
    assert not who(client)


def test_a_token_that_was_made_for_another_client_signs_nobody_in(client, provider):
    make_user("ada")
    provider.audience = "another"
    assert "Signing in failed" in through(provider, client).text
    assert not who(client)


def test_a_provider_that_is_down_is_said_to_be(client, provider, settings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        app = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"][0]
        app["settings"]["server_url"] = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        response = client.post(LOGIN)
    assert response.status_code == 502 and "could not be reached" in response.text


def test_without_a_provider_there_is_no_such_way_in(client):
    assert LOGIN not in client.get("/accounts/login/").text
    assert client.post(LOGIN).status_code == 404


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_a_reader_signs_in_through_the_institution_in_chromium(page, live_server, provider, settings):
    settings.SIGNUP = "institution"
    page.goto("/repositories/")
    page.get_by_role("link", name="Sign in").click()
    page.get_by_role("button", name="Continue with Tidewater University").click()
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url(f"{live_server.url}/repositories/")
    page.get_by_role("link", name="My account").click()
    assert page.get_by_role("heading", level=1).inner_text() == "Ada Ng"
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="Sign in").wait_for()
