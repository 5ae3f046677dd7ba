from datetime import datetime, time, timedelta

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Repository(models.Model):
    """An OAI-PMH data provider that we harvest."""

    class Status(models.TextChoices):
        ACTIVE = "active", _("active")
        PAUSED = "paused", _("paused")
        RETIRED = "retired", _("retired")

    slug = models.SlugField(_("slug"), unique=True, help_text=_("Part of every record's address, so it never changes."))
    name = models.CharField(_("name"), max_length=300)
    base_url = models.CharField(_("base URL"), max_length=1000)
    sets = models.JSONField(_("sets"), default=list, blank=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.ACTIVE)
    is_sample = models.BooleanField(_("generated sample"), default=False, editable=False)
    registered_at = models.DateTimeField(_("registered"), default=timezone.now, editable=False)

    # What the repository says of itself.
    admin_email = models.CharField(_("contact"), max_length=300, blank=True)
    granularity = models.CharField(_("granularity"), max_length=20, default="YYYY-MM-DD")
    deleted_record = models.CharField(_("deletions announced"), max_length=20, blank=True)
    offered_formats = models.JSONField(_("formats offered"), default=dict, editable=False)
    offered_sets = models.JSONField(_("sets offered"), default=dict, editable=False)
    declared_update_period = models.DurationField(_("declared update period"), null=True, editable=False)

    # How to treat it.
    update_period = models.DurationField(
        _("update period"),
        null=True,
        blank=True,
        help_text=_("How often it changes, such as 6h or 2d. Leave empty to have it learned."),
    )
    overlap = models.DurationField(
        _("overlap"),
        default=timedelta(days=1),
        help_text=_("Each harvest asks again for this much of the past, to catch records that appear late."),
    )
    request_pause = models.FloatField(
        _("pause between requests"),
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(60)],
        help_text=_("In seconds."),
    )
    start_time = models.TimeField(
        _("start time"), null=True, blank=True, help_text=_("Scheduled harvests wait for this time of day.")
    )
    quiet_from = models.TimeField(
        _("quiet from"), null=True, blank=True, help_text=_("Scheduled harvests rest during quiet hours.")
    )
    quiet_until = models.TimeField(_("quiet until"), null=True, blank=True)
    verify_tls = models.BooleanField(
        _("verify the TLS certificate"),
        default=True,
        help_text=_("Without this, anyone between us and the repository can alter its records."),
    )
    is_private = models.BooleanField(_("registered at a private address"), default=False, editable=False)
    quirks = models.JSONField(_("quirks"), default=list, editable=False)

    # Kept by harvests.
    record_count = models.PositiveBigIntegerField(_("records"), default=0, editable=False)
    harvested_at = models.DateTimeField(_("last complete harvest"), null=True, editable=False)
    swept_at = models.DateTimeField(_("last sweep"), null=True, editable=False)
    sweep_due_at = models.DateTimeField(_("next sweep"), null=True, editable=False)
    failures = models.PositiveIntegerField(_("failures in a row"), default=0, editable=False)
    retry_at = models.DateTimeField(_("next try"), null=True, editable=False)

    class Meta:
        ordering = ["name", "id"]
        verbose_name = _("repository")
        verbose_name_plural = _("repositories")

    def __str__(self) -> str:
        return self.name

    @property
    def primary_store(self) -> "Store":
        return self.stores.get(is_primary=True)

    def wanted_stores(self) -> list["Store"]:
        """The primary one first, and none that only waits to be discarded."""
        stores = list(self.stores.all())
        discards = self.jobs.open().filter(kind="discard") if len(stores) > 1 else ()
        unwanted = {job.arguments["store"] for job in discards}
        return [store for store in stores if store.pk not in unwanted]

    @property
    def has_seconds(self) -> bool:
        return "T" in self.granularity

    @property
    def named_sets(self) -> list[tuple[str, str]]:
        return sorted(self.offered_sets.items())

    @property
    def is_mid_list(self) -> bool:
        return self.stores.filter(checkpoint__isnull=False).exists()

    def is_quiet(self, moment: datetime) -> bool:
        if self.quiet_from is None or self.quiet_until is None:
            return False
        clock = timezone.localtime(moment).time()
        if self.quiet_from <= self.quiet_until:
            return self.quiet_from <= clock < self.quiet_until
        return clock >= self.quiet_from or clock < self.quiet_until

    def after_quiet_hours(self, moment: datetime) -> datetime:
        return _next_at(self.quiet_until, moment) if self.is_quiet(moment) else moment

    def earliest_start(self, moment: datetime) -> datetime:
        """When a scheduled harvest that is due at `moment` may start."""
        return self.after_quiet_hours(_next_at(self.start_time, moment))


def _next_at(clock: time | None, moment: datetime) -> datetime:
    if clock is None:
        return moment
    local = timezone.localtime(moment)
    today = datetime.combine(local.date(), clock, local.tzinfo)
    return today if today >= local else today + timedelta(days=1)


class Store(models.Model):
    """One repository's records in one metadata format. The primary store feeds cleaning."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="stores")
    prefix = models.CharField(_("metadata prefix"), max_length=100)
    namespace = models.CharField(_("namespace"), max_length=500, blank=True)
    schema = models.CharField(_("schema"), max_length=500, blank=True)
    is_primary = models.BooleanField(_("primary"), default=False)
    # By setSpec ("" for the whole repository): when its last complete list began, in ISO 8601.
    watermarks = models.JSONField(default=dict, editable=False)
    # The list being harvested. It outlives a failed job, so the next one goes on from here.
    checkpoint = models.JSONField(null=True, editable=False)

    class Meta:
        ordering = ["-is_primary", "prefix"]
        verbose_name = _("store")
        verbose_name_plural = _("stores")
        constraints = [
            models.UniqueConstraint(fields=["repository", "prefix"], name="one_store_a_format"),
            models.UniqueConstraint(
                fields=["repository"], condition=models.Q(is_primary=True), name="one_primary_store"
            ),
        ]

    def __str__(self) -> str:
        return self.prefix
