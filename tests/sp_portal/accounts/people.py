from django.contrib.auth import get_user
from django.contrib.auth.models import User

from sp_portal.accounts.addresses import settle
from sp_portal.accounts.models import Manager
from sp_portal.accounts.roles import Rank, appoint

PASSWORD = "a long and rare phrase"


def make_user(name, rank=Rank.READER, verified=True, manages=None):
    user = User(username=name, email=f"{name}@example.org")
    user.set_password(PASSWORD)
    appoint(user, rank)
    settle(user, verified)
    if manages:
        Manager.objects.create(user=user, repository=manages)
    return user


def who(client):
    """The name under which the client is signed in, or ""."""
    return get_user(client).username
