from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from harvest.models import Record


class Collection(models.Model):
    """A saved query that acts as a part of the portal and as an OAI set."""

    slug = models.SlugField(
        _("slug"), unique=True, help_text=_("Part of its address and its OAI set, so it never changes.")
    )
    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(_("description"), blank=True)
    query = models.TextField(
        _("query"), help_text=_('As in the search box, for example: subject:"climate change" access:open year:2015..')
    )
    # Memberships are right for `settled_query`, up to this entry of the change log.
    settled_query = models.TextField(editable=False, blank=True)
    position = models.BigIntegerField(editable=False, default=0)

    class Meta:
        ordering = ["name", "slug"]
        verbose_name = _("collection")
        verbose_name_plural = _("collections")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("search:collection", args=[self.slug])

    @classmethod
    def slugs(cls) -> Iterable[str]:
        """Read when first needed, and only once."""
        return cls.objects.order_by().values_list("slug", flat=True)

    def clean(self) -> None:
        from search.query.parser import parse  # which loads the engine

        try:
            parse(self.query)
        except ValidationError as error:
            raise ValidationError({"query": error}) from None


class Membership(models.Model):
    """A record that is no longer live keeps its memberships, so that its tombstone stays in those OAI sets."""

    # Empty from a collection's deletion until the indexer has renewed its members' datestamps.
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="memberships", db_index=False)
    record = models.ForeignKey(Record, models.CASCADE, related_name="memberships")
    is_current = models.BooleanField(default=True)  # false once the record has left

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "record"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.record} in {self.collection}"
