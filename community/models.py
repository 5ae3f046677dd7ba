import secrets
from datetime import datetime, time, timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from harvest.models import Record
from search.models import Collection

MOST_INTERESTS = 50
MOST_SAVED = 2000
MOST_COLLECTIONS = 50
MAILING_TIME = time(6)


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Community(models.Model):
    """Collections gathered by curators, with a page of their own."""

    slug = models.SlugField(_("slug"), unique=True, help_text=_("Part of its address, so it never changes."))
    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(_("description"), blank=True, max_length=5000)
    collections = models.ManyToManyField(Collection, "communities", blank=True, verbose_name=_("collections"))
    curators = models.ManyToManyField(
        settings.AUTH_USER_MODEL, "curated_communities", blank=True, verbose_name=_("curators")
    )

    class Meta:
        ordering = ["name", "slug"]
        verbose_name = _("community")
        verbose_name_plural = _("communities")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("community:community", args=[self.slug])

    @property
    def scope(self) -> str:
        """Its collections, as a search's `collection`. Empty means that it holds nothing, not everything."""
        return ",".join(collection.slug for collection in self.collections.all())


class Reader(models.Model):
    """How one account wants to be told, and how far it has been. Positions are numbers of the change log."""

    class Frequency(models.TextChoices):
        NEVER = "never", _("No e-mail")
        DAILY = "daily", _("Every day")
        WEEKLY = "weekly", _("Every Monday")

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="reader")
    frequency = models.CharField(_("how often"), max_length=10, choices=Frequency, default=Frequency.NEVER)
    language = models.CharField(_("language"), max_length=10)
    feed_secret = models.CharField(max_length=40, null=True, blank=True, unique=True, editable=False)
    # All that it allows is to stop the mail.
    mail_secret = models.CharField(max_length=40, unique=True, default=new_secret, editable=False)
    seen_until = models.BigIntegerField(default=0)

    mailed_until = models.BigIntegerField(default=0)
    # Where the digest that is under way ends. It is fixed before the first try, so every try sends the same one.
    mailing_until = models.BigIntegerField(null=True)
    due_at = models.DateTimeField(null=True, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.user)

    @classmethod
    def of(cls, user: Any) -> "Reader":
        return cls.objects.get_or_create(user=user, defaults={"language": get_language()})[0]

    def next_mailing(self, after: datetime) -> datetime | None:
        if self.frequency == self.Frequency.NEVER:
            return None
        local = timezone.localtime(after)
        day = local.date() + timedelta(days=local.time() >= MAILING_TIME)
        if self.frequency == self.Frequency.WEEKLY:
            day += timedelta(days=-day.weekday() % 7)
        return timezone.make_aware(datetime.combine(day, MAILING_TIME))

    def set_frequency(self, frequency: str, position: int = 0) -> None:
        """Mail that was off begins at `position`, not with all that came meanwhile."""
        if frequency == self.frequency:
            return
        changed = ["frequency", "due_at"]
        if self.frequency == self.Frequency.NEVER:
            self.mailed_until = max(self.mailed_until, self.mailing_until or 0, position)
            self.mailing_until, self.attempts, self.problem = None, 0, ""
            changed += ["mailed_until", "mailing_until", "attempts", "problem"]
        self.frequency = frequency
        self.due_at = self.next_mailing(timezone.now())
        self.save(update_fields=changed)

    def saved_records(self) -> models.QuerySet[Record]:
        """The last saved first. One that is withdrawn shows nowhere, and is there again if that is undone."""
        return Record.objects.live().filter(saves__reader=self).order_by("-saves__id")

    def renew_feed(self) -> None:
        self.feed_secret = new_secret()
        self.save(update_fields=["feed_secret"])


class Interest(models.Model):
    """A saved search, a description in words, or the membership of a community."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="interests")
    name = models.CharField(_("name"), max_length=200, blank=True)
    parameters = models.TextField(blank=True)  # a search, as in the address of its results
    words = models.TextField(_("description"), blank=True)  # what the reader wrote, if `parameters` were made of it
    community = models.ForeignKey(Community, models.CASCADE, null=True, blank=True, related_name="subscriptions")
    is_mailed = models.BooleanField(_("include in my e-mail"), default=True)
    # Only works that arrive after this entry of the change log are new to it.
    since = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["reader", "community"], name="one_subscription")]

    def __str__(self) -> str:
        return self.community.name if self.community else self.name

    def get_absolute_url(self) -> str:
        return reverse("community:interest", args=[self.pk])


class SavedRecord(models.Model):
    """It names a record, not a work, since works may regroup."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="saved", db_index=False)
    record = models.ForeignKey(Record, models.CASCADE, related_name="saves")
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["reader", "record"], name="saved_once")]

    def __str__(self) -> str:
        return str(self.record)
