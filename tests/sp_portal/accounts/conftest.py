import pytest

from tests.sp_portal.accounts.people import make_user
from tests.sp_portal.accounts.provider import CLIENT, running_provider


@pytest.fixture
def mail(settings, mailoutbox):
    """What EMAIL_URL sets."""
    settings.MAIL_IS_SET, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    return mailoutbox


@pytest.fixture
def as_user(client, db):
    """Makes a user and signs `client` in."""

    def sign_in(*args, **kwargs):
        client.force_login(user := make_user(*args, **kwargs))
        return user

    return sign_in


@pytest.fixture
def provider(settings):
    """An OpenID Connect provider, set as the institution's."""
    with running_provider() as running:
        settings.INSTITUTION = {"provider_id": "institution", "name": "Tidewater University"}
        app = settings.INSTITUTION | CLIENT | {"settings": {"server_url": running.url, "oauth_pkce_enabled": True}}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        yield running
