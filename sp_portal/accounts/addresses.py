"""Whose an e-mail address is. Only verifying it makes it anyone's."""

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet


def owner_of(email: str) -> User | None:
    return User.objects.filter(emailaddress__email=email.lower(), emailaddress__verified=True).first()


def is_verified(user: User) -> bool:
    return bool(user.email) and owner_of(user.email) == user


def claimants_of(email: str) -> QuerySet[User]:
    return User.objects.filter(Q(email__iexact=email) | Q(emailaddress__email=email.lower())).distinct()


def drop_pending_changes(email: str) -> None:
    """Asking to change one's address to another person's must not keep that person from signing up."""
    pending = EmailAddress.objects.filter(email=email.lower(), verified=False, primary=False)
    pending.exclude(user__email__iexact=email).delete()


def settle(user: User, verified: bool) -> None:
    """Makes `user.email` the account's only address. If staff vouch for it, it counts as verified."""
    EmailAddress.objects.filter(user=user).delete()
    if user.email and verified:
        EmailAddress.objects.create(user=user, email=user.email.lower(), primary=True, verified=True)
