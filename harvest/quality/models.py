import msgspec
import zstandard
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.metadata.guidelines import PROFILES
from harvest.models import Job, Record, Repository


class RuleSet(models.Model):
    """One saved state of a repository's rules. The newest is in force, and undoing saves an older one again."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="rule_sets")
    rules = models.JSONField(default=list)  # the fields of each harvest.metadata.rules.Rule
    author = models.CharField(max_length=150, blank=True)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        default_permissions = ["view", "change"]
        verbose_name = _("cleaning rules")
        verbose_name_plural = _("cleaning rules")

    def __str__(self) -> str:
        return f"{self.repository}: {self.saved_at:%Y-%m-%d %H:%M}"


class MappedField(models.TextChoices):
    TYPE = "type", _("Types")
    LANGUAGE = "language", _("Languages")
    RIGHTS = "rights", _("Access")


class ValueMapping(models.Model):
    """What staff say that a raw value means, in one repository or in all."""

    repository = models.ForeignKey(Repository, models.CASCADE, null=True, blank=True, related_name="value_mappings")
    field = models.CharField(max_length=10, choices=MappedField)
    value = models.TextField()  # a mapping key
    meaning = models.CharField(max_length=100, blank=True)  # empty to ignore the value
    author = models.CharField(max_length=150, blank=True)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        default_permissions = ["view", "change"]
        verbose_name = _("value mapping")
        verbose_name_plural = _("value mappings")

    def __str__(self) -> str:
        return f"{self.value} → {self.meaning}"


class UnmappedValue(models.Model):
    """An entry of a live record's `Description.unmapped`, kept here to be counted."""

    pk = models.CompositePrimaryKey("record_id", "field", "value")
    record = models.ForeignKey(Record, models.CASCADE, related_name="+", db_index=False)
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    field = models.CharField(max_length=10, choices=MappedField)
    value = models.TextField()

    class Meta:
        default_permissions = []

    def __str__(self) -> str:
        return self.value


class Validation(models.Model):
    """One run of the validator. Its base URL ties it to earlier runs, from before registration too."""

    repository = models.ForeignKey(Repository, models.SET_NULL, null=True, blank=True, related_name="validations")
    base_url = models.CharField(max_length=1000, db_index=True)
    is_private = models.BooleanField(default=False)
    profile = models.CharField(max_length=20, choices=[(name, profile.label) for name, profile in PROFILES.items()])
    sample_size = models.PositiveIntegerField(default=1000)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    is_from_store = models.BooleanField(default=False)
    set_spec = models.CharField(max_length=500, blank=True)
    records = models.PositiveBigIntegerField(default=0)
    records_with_errors = models.PositiveBigIntegerField(default=0)
    endpoint_verdicts = models.JSONField(default=dict)  # by check
    tallies = models.JSONField(default=dict)  # by check: records checked, records failed
    score = models.FloatField(null=True, blank=True)
    problem = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        default_permissions = ["view", "add"]
        verbose_name = _("validation")
        verbose_name_plural = _("validations")

    def __str__(self) -> str:
        return f"{self.repository or self.base_url}: {self.get_profile_display()}"

    def get_absolute_url(self) -> str:
        return reverse("quality:report", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.job is not None and self.job.is_open

    def series(self) -> "models.QuerySet[Validation]":
        """The scored runs for the same endpoint and guideline, up to this one, newest first."""
        return Validation.objects.filter(base_url=self.base_url, profile=self.profile, pk__lte=self.pk).exclude(
            score=None
        )


class Findings(models.Model):
    """The records of one batch that failed one check. A row for each would outweigh the records themselves."""

    validation = models.ForeignKey(Validation, models.CASCADE, related_name="findings")
    check_name = models.CharField(max_length=40)
    # The ids that the batch spans, if it came from a store.
    first_record = models.BigIntegerField(null=True)
    last_record = models.BigIntegerField(null=True)
    compressed = models.BinaryField()

    class Meta:
        default_permissions = []

    def __str__(self) -> str:
        return self.check_name

    def read(self) -> dict[str, str]:
        """The value at fault, by OAI identifier."""
        return msgspec.json.decode(zstandard.decompress(self.compressed), type=dict[str, str])

    @staticmethod
    def pack(failures: dict[str, str]) -> bytes:
        return zstandard.compress(msgspec.json.encode(failures))


class RecordHistory(Record):
    """Holds the permissions of the page that shows a record's history."""

    class Meta:
        proxy = True
        default_permissions = ["view"]
        permissions = [
            ("take_down_record", _("Can take down and put back a record")),
            ("erase_record", _("Can erase a record")),
        ]
        verbose_name = _("record history")
        verbose_name_plural = _("record histories")
