import re
import secrets
from hashlib import sha256
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

# What oai-identifier.xsd takes for a domain name.
_DOMAIN = re.compile(r"[a-z][a-z0-9-]*(\.[a-z][a-z0-9-]*)+")


def first_namespace() -> str:
    host = urlsplit(settings.SITE_URL).hostname or ""
    # A random name under a reserved domain keeps two unnamed portals apart.
    return host if _DOMAIN.fullmatch(host) else f"sp-{secrets.token_hex(4)}.invalid"


class Identity(models.Model):
    """One row, written with the database. Harvesters know our records by it, so it never changes."""

    namespace = models.CharField(max_length=255, default=first_namespace)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.namespace

    @property
    def prefix(self) -> str:
        """What comes before a record's id in our OAI identifiers."""
        return f"oai:{self.namespace}:"


class Token(models.Model):
    """Raises its bearer's rate limit. It opens nothing that is not public."""

    name = models.CharField(_("name"), max_length=200, help_text=_("Who uses it, or for what."))
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def digest_of(secret: str) -> str:
        return sha256(secret.encode()).hexdigest()

    def issue(self) -> str:
        """Saves the token with a new secret and returns that. Only its digest is kept."""
        secret = secrets.token_urlsafe(32)
        self.digest = self.digest_of(secret)
        self.save()
        return secret
