"""What a harvest has begun and not finished."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from harvest.models.repositories import Store


class Sighting(models.Model):
    """What one page of the list in progress named. Far cheaper than marking each record as seen."""

    store = models.ForeignKey(Store, models.CASCADE, related_name="sightings")
    listing = models.PositiveIntegerField()
    serial = models.PositiveIntegerField()
    packed = models.BinaryField()  # see harvest.oai.seen
    deleted = models.TextField(blank=True)  # a JSON list of the identifiers announced as deleted

    def __str__(self) -> str:
        return f"{self.store}: {self.listing}.{self.serial}"


class Retry(models.Model):
    """A record that was listed but could not be stored. Each harvest asks for it again."""

    store = models.ForeignKey(Store, models.CASCADE, related_name="retries", verbose_name=_("store"))
    public_id = models.CharField(max_length=80)
    oai_identifier = models.TextField(_("OAI identifier"))
    problem = models.TextField(_("problem"))
    tried_at = models.DateTimeField(_("last tried"))

    class Meta:
        verbose_name = _("record to retry")
        verbose_name_plural = _("records to retry")
        constraints = [models.UniqueConstraint(fields=["store", "public_id"], name="one_retry_a_record")]

    def __str__(self) -> str:
        return self.oai_identifier
