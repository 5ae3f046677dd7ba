from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.models.records import Change, Original
from harvest.models.repositories import Store


class Removal(models.Model):
    """Records that left a store together: deleted at once if few, or held for an operator."""

    class Status(models.TextChoices):
        HELD = "held", _("held")
        APPROVED = "approved", _("approved, being checked")
        APPLIED = "applied", _("applied")
        REJECTED = "rejected", _("rejected")
        UNDONE = "undone", _("undone")
        LAPSED = "lapsed", _("the records came back")

    store = models.ForeignKey(Store, models.CASCADE, related_name="removals", verbose_name=_("store"))
    status = models.CharField(_("status"), max_length=10, choices=Status)
    size = models.PositiveBigIntegerField(_("records"), default=0)
    reason = models.TextField(_("why it was held"), blank=True)
    created_at = models.DateTimeField(_("found"), default=timezone.now)
    decided_at = models.DateTimeField(_("decided"), null=True, blank=True)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, verbose_name=_("decided by")
    )

    class Meta:
        ordering = ["-id"]
        verbose_name = _("removal")
        verbose_name_plural = _("removals")

    def __str__(self) -> str:
        return f"{self.store.repository}: {self.size:,}"

    @property
    def notice(self) -> str:
        where = "" if self.store.is_primary else f" from the {self.store} store"
        return f"The removal of {self.size:,} records{where} is held. {self.reason}"


class Absence(models.Model):
    """An original that its repository no longer offers. It is forgotten when the record is seen live again."""

    original = models.OneToOneField(Original, models.CASCADE, primary_key=True, related_name="absence")
    store = models.ForeignKey(Store, models.CASCADE, related_name="absences")
    # Empty only while the harvest that found it is deciding what to do.
    removal = models.ForeignKey(Removal, models.CASCADE, null=True, related_name="absences")
    cause = models.CharField(max_length=10, choices=Change.Cause)

    def __str__(self) -> str:
        return str(self.original)
