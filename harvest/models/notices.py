import secrets
import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.models.repositories import Repository


class EventQuerySet(models.QuerySet["Event"]):
    def open_incidents(self) -> "EventQuerySet":
        return self.filter(is_open=True)


class Event(models.Model):
    class Kind(models.TextChoices):
        ADDED = "repository.added", _("repository added")
        FAILING = "repository.failing", _("repository failing")
        RECOVERED = "repository.recovered", _("repository recovered")
        HELD = "removal.held", _("removal held")
        JOB_DONE = "job.done", _("job done")

    kind = models.CharField(_("kind"), max_length=30, choices=Kind)
    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, related_name="events", verbose_name=_("repository")
    )
    text = models.TextField(_("text"))
    path = models.CharField(max_length=200)  # of the admin page that tells more
    at = models.DateTimeField(_("time"), default=timezone.now)
    is_open = models.BooleanField(_("open incident"), default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name = _("event")
        verbose_name_plural = _("events")
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "kind"], condition=models.Q(is_open=True), name="one_incident_of_a_kind"
            )
        ]

    def __str__(self) -> str:
        label = self.get_kind_display()
        return f"{self.repository}: {label}" if self.repository else label


def usual_kinds() -> list[str]:
    return [kind for kind in Event.Kind.values if kind != Event.Kind.JOB_DONE]


def new_secret() -> str:
    return secrets.token_urlsafe(32)


class Subscription(models.Model):
    """Sends events to one place: a user's e-mail address, another address, or a webhook."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("user")
    )
    email = models.EmailField(_("e-mail address"), blank=True)
    webhook = models.CharField(_("webhook URL"), max_length=1000, blank=True)
    is_private = models.BooleanField(default=False, editable=False)
    secret = models.CharField(_("signing secret"), max_length=100, default=new_secret)
    kinds = models.JSONField(_("events"), default=usual_kinds)
    repository = models.ForeignKey(
        Repository,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("repository"),
        help_text=_("Leave empty for all."),
    )

    class Meta:
        verbose_name = _("subscription")
        verbose_name_plural = _("subscriptions")

    def __str__(self) -> str:
        return str(self.user or self.email or self.webhook)

    @property
    def address(self) -> str:
        if self.user:
            return self.user.email if self.user.is_active and self.user.is_staff else ""
        return self.email

    @property
    def can_be_sent(self) -> bool:
        return bool(self.webhook or (self.address and settings.MAIL_IS_SET))


class Delivery(models.Model):
    """The outbox. A row is written with its event, so that no crash loses a notice."""

    key = models.UUIDField(default=uuid.uuid4, editable=False)
    event = models.ForeignKey(Event, models.CASCADE, related_name="deliveries")
    subscription = models.ForeignKey(
        Subscription, models.CASCADE, related_name="deliveries", verbose_name=_("subscription")
    )
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    due_at = models.DateTimeField(_("next try"), null=True, default=timezone.now, db_index=True)
    sent_at = models.DateTimeField(_("sent"), null=True)
    problem = models.TextField(_("problem"), blank=True)

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")

    def __str__(self) -> str:
        return str(self.key)
