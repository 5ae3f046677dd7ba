from django.db import models
from django.utils.translation import gettext_lazy as _

from harvest.models import Record


class Copy(models.Model):
    """A record that has, or once had, other copies. Any other record is a work by itself, and has no row."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="as_copy")
    # The id and the public id of the copy that arrived first. Empty once the record is alone again.
    work = models.BigIntegerField(null=True, db_index=True)
    name = models.CharField(max_length=80, blank=True)
    # Where the change log stood when the work last gained or lost a copy, for the log's followers to find.
    regrouped = models.BigIntegerField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.record_id} in {self.name}"


class Decision(models.Model):
    """What staff have said about a record, against the rules."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="+", verbose_name=_("record"))
    is_split = models.BooleanField(_("split off"), default=False)
    # Records that were joined share a number.
    joint = models.BigIntegerField(null=True, db_index=True)
    decided_at = models.DateTimeField(_("decided"), auto_now=True, db_index=True)

    class Meta:
        default_permissions = ("view", "change")
        verbose_name = _("split or join")
        verbose_name_plural = _("splits and joins")

    def __str__(self) -> str:
        return str(self.record)


class Progress(models.Model):
    """One row: how far down the change log the records are grouped."""

    position = models.BigIntegerField()
    version = models.IntegerField()
    # New with every write, so that a process can tell whether the keys in its memory are those that are saved.
    stamp = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.position)


class KeyPage(models.Model):
    """The keys of one batch of records. A later page overrides an earlier one."""

    pairs = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)
