from django.db import models


class Upkeep(models.Model):
    """One row: how far the installation's housekeeping has got."""

    cleaning_version = models.PositiveIntegerField(default=0)  # for which re-cleaning has been asked
    pruned_until = models.BigIntegerField(default=0)  # a number in the change log
    backed_up_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ["view"]  # opens the checklist

    def __str__(self) -> str:
        return "upkeep"

    @classmethod
    def current(cls) -> "Upkeep":
        """Never writes, so that a request may call it."""
        return cls.objects.first() or cls(pk=1)

    @classmethod
    def note(cls, **values: object) -> None:
        cls.objects.update_or_create(pk=1, defaults=values)
