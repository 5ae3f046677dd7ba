"""Who can be sent mail, and whose is due."""

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from community.models import Reader


def can_mail() -> bool:
    """A digest is all links, so it needs the portal's public address as much as a mail server."""
    return bool(settings.MAIL_IS_SET and settings.SITE_URL)


def address_of(reader: Reader) -> str | None:
    from allauth.account.models import EmailAddress

    verified = EmailAddress.objects.filter(user=reader.pk, user__is_active=True, primary=True, verified=True)
    return verified.values_list("email", flat=True).first()


def due() -> QuerySet[Reader]:
    return Reader.objects.filter(due_at__lte=timezone.now()).order_by("due_at", "pk")
