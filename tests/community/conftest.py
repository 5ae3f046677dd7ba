import pytest

from tests.community.helpers import make_reader
from tests.community.mailbox import Mailbox


@pytest.fixture
def silent_mailbox(db, settings):
    """The portal is set up to use it, but it does not listen yet."""
    mailbox = Mailbox()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mailbox.port
    settings.MAIL_IS_SET, settings.SITE_URL = True, "https://portal.example.org"
    return mailbox


@pytest.fixture
def mailbox(silent_mailbox):
    with silent_mailbox.serving():
        yield silent_mailbox


@pytest.fixture
def reader(db, client):
    """Signed in on `client`."""
    reader = make_reader(frequency="never")
    client.force_login(reader.user)
    return reader
