from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.models import Repository
from harvest.quality.models import Validation


class Operator(models.Model):
    """Gives a member of staff the operator's role."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")

    class Meta:
        default_permissions = []

    def __str__(self) -> str:
        return str(self.user)


class Manager(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("user"))
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="managers", verbose_name=_("repository"))

    class Meta:
        verbose_name = _("repository manager")
        verbose_name_plural = _("repository managers")
        constraints = [models.UniqueConstraint(fields=["user", "repository"], name="manager_once")]

    def __str__(self) -> str:
        return str(self.repository)


class Proposal(models.Model):
    """A repository that someone would like to see harvested."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("awaiting approval")
        APPROVED = "approved", _("approved")
        DECLINED = "declined", _("declined")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("proposed by"))
    base_url = models.CharField(
        _("base URL"), max_length=1000, help_text=_("Its OAI-PMH address, such as https://example.org/oai.")
    )
    note = models.TextField(
        _("note"),
        max_length=2000,
        blank=True,
        help_text=_("For the admin who decides: what the repository holds, and how you are connected with it."),
    )
    wants_to_manage = models.BooleanField(_("asks to manage it"), default=False)
    validation = models.ForeignKey(Validation, models.SET_NULL, null=True, related_name="proposals")
    created_at = models.DateTimeField(_("proposed"), default=timezone.now)

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    answer = models.TextField(_("answer"), blank=True)
    repository = models.ForeignKey(
        Repository, models.SET_NULL, null=True, related_name="+", verbose_name=_("repository")
    )

    class Meta:
        ordering = ["-id"]
        default_permissions = ["view", "add", "change"]
        verbose_name = _("proposal")
        verbose_name_plural = _("proposals")

    def __str__(self) -> str:
        return self.base_url

    def get_absolute_url(self) -> str:
        return reverse("accounts:proposal", args=[self.pk])

    @property
    def is_waiting(self) -> bool:
        return self.status == self.Status.WAITING

    @property
    def is_registered(self) -> bool:
        """Perhaps by another way. Its validations are then its managers' business."""
        return Repository.objects.filter(base_url=self.base_url).exists()


class CacheEntry(models.Model):
    """The table of Django's database cache. As a model it comes with the migrations, and is easy to prune."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = []

    def __str__(self) -> str:
        return self.cache_key
