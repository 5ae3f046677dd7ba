from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.models import Record, Repository


class Switch(models.Model):
    """Whether a repository's documents are fetched. A repository without a row is off."""

    repository = models.OneToOneField(
        Repository, models.CASCADE, primary_key=True, related_name="full_text", verbose_name=_("repository")
    )
    is_on = models.BooleanField(
        _("fetch and search the full text"),
        default=True,
        help_text=_("Only of records that are open access. Switching it off deletes the text that was fetched."),
    )
    # Its documents are in step with its records up to this entry of the change log.
    position = models.BigIntegerField(default=0, editable=False)
    counts = models.JSONField(default=dict, editable=False)  # of its documents, by status
    served_at = models.DateTimeField(_("last turn"), null=True, editable=False)

    class Meta:
        ordering = ["repository__name", "pk"]
        verbose_name = _("full-text switch")
        verbose_name_plural = _("full-text switches")

    def __str__(self) -> str:
        return str(self.repository)

    def recount(self) -> None:
        counts = dict(self.documents.values_list("status").annotate(models.Count("pk")))
        Switch.objects.filter(pk=self.pk).update(counts=counts)


class Document(models.Model):
    """How the search for one open-access record's document stands."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("waiting")
        READ = "read", _("searchable")
        FAILED = "failed", _("failed")

    record = models.OneToOneField(
        Record, models.CASCADE, primary_key=True, related_name="document", verbose_name=_("record")
    )
    switch = models.ForeignKey(
        Switch, models.CASCADE, related_name="documents", db_index=False, verbose_name=_("repository")
    )
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING)
    # What the record said when it was last looked at: `texts.source_of`, and the repository's datestamp.
    source = models.CharField(max_length=16)
    datestamp = models.CharField(max_length=40, blank=True)
    url = models.TextField(_("address"), blank=True)
    problem = models.TextField(_("problem"), blank=True)
    characters = models.PositiveIntegerField(_("characters"), default=0)
    failures = models.PositiveIntegerField(_("failures in a row"), default=0)
    tried_at = models.DateTimeField(_("last try"), null=True)
    due_at = models.DateTimeField(_("next try"), default=timezone.now)

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        indexes = [
            models.Index(fields=["switch", "due_at"], name="document_by_due"),
            models.Index(fields=["switch", "status", "record"], name="document_by_switch"),
            models.Index(fields=["status", "record"], name="document_by_status"),
        ]

    def __str__(self) -> str:
        return str(self.record)


class Text(models.Model):
    """A document's text, compressed, one passage a line."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="text")
    source = models.CharField(max_length=16)  # the links by which it was found
    words = models.BinaryField()  # as the index reads them, so that a hit is found without analysing it all again
    passages = models.BinaryField()

    def __str__(self) -> str:
        return str(self.pk)


class Host(models.Model):
    """What a host and port has asked of us. It is stored so that every worker keeps to it."""

    endpoint = models.CharField(max_length=300, primary_key=True)
    robots = models.TextField(blank=True)
    robots_problem = models.TextField(blank=True)  # why robots.txt could not be read; nothing is fetched meanwhile
    robots_until = models.DateTimeField(null=True)
    not_before = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.endpoint
