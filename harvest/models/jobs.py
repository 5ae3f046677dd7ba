from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import kind_choices
from harvest.models.repositories import Repository

# A worker that has been silent for this long is taken for gone, and its leases are void.
SILENCE_LIMIT = timedelta(seconds=90)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=timezone.now() - SILENCE_LIMIT)


class Worker(models.Model):
    """A running process that has registered itself; see `harvest.jobs.registry`."""

    class Role(models.TextChoices):
        RUNNER = "runner", _("job runner")
        INDEXER = "indexer", _("indexer")

    role = models.CharField(_("role"), max_length=10, choices=Role)
    host = models.CharField(_("host"), max_length=255)
    pid = models.PositiveIntegerField(_("process"))
    started_at = models.DateTimeField(_("started"), default=timezone.now)
    seen_at = models.DateTimeField(_("last heartbeat"), default=timezone.now)

    objects = WorkerQuerySet.as_manager()

    class Meta:
        ordering = ["role", "started_at"]
        verbose_name = _("worker")
        verbose_name_plural = _("workers")

    def __str__(self) -> str:
        return f"{self.get_role_display()} {self.host}:{self.pid}"


class JobQuerySet(models.QuerySet["Job"]):
    def open(self) -> "JobQuerySet":
        return self.filter(status__in=[Job.Status.ASSIGNED, Job.Status.ONGOING])

    def harvests(self) -> "JobQuerySet":
        return self.filter(kind__in=[Job.HARVEST, Job.SWEEP])


class Job(models.Model):
    """A piece of work, done in leased slices: assigned, ongoing, then done or failed."""

    HARVEST = "harvest"
    SWEEP = "sweep"

    class Status(models.TextChoices):
        ASSIGNED = "assigned", _("assigned")
        ONGOING = "ongoing", _("ongoing")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")

    class Outcome(models.TextChoices):
        COMPLETE = "complete", _("complete")
        PARTIAL = "partial", _("partial")
        HELD = "held", _("removal held")
        INCOMPLETE = "incomplete", _("incomplete")
        CANCELLED = "cancelled", _("cancelled")

    kind = models.CharField(_("kind"), max_length=30, choices=kind_choices)
    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, blank=True, related_name="jobs", verbose_name=_("repository")
    )
    arguments = models.JSONField(default=dict, blank=True)
    is_scheduled = models.BooleanField(_("scheduled"), default=False)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.ASSIGNED)
    outcome = models.CharField(_("outcome"), max_length=10, choices=Outcome, blank=True)

    created_at = models.DateTimeField(_("created"), default=timezone.now)
    not_before = models.DateTimeField(_("not before"), default=timezone.now)
    started_at = models.DateTimeField(_("started"), null=True, blank=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    seconds = models.FloatField(_("seconds at work"), default=0)

    # The lease: it lasts while its worker is alive, and each claim raises `slices`, which fences out the last.
    worker = models.ForeignKey(
        Worker, models.SET_NULL, null=True, blank=True, related_name="jobs", verbose_name=_("worker")
    )
    slices = models.PositiveIntegerField(_("slices"), default=0)
    # The host and port that it asks, or "" if it asks none.
    endpoint = models.CharField(max_length=300, blank=True)
    checkpoint = models.JSONField(default=dict, blank=True)

    expected = models.PositiveBigIntegerField(_("expected"), null=True, blank=True)
    received = models.PositiveBigIntegerField(_("received"), default=0)
    added = models.PositiveBigIntegerField(_("added"), default=0)
    updated = models.PositiveBigIntegerField(_("updated"), default=0)
    deleted = models.PositiveBigIntegerField(_("deleted"), default=0)
    requests = models.PositiveBigIntegerField(_("requests"), default=0)
    repairs = models.JSONField(_("repairs"), default=dict, blank=True)

    problem = models.TextField(_("problem"), blank=True)
    advice = models.TextField(_("what to do"), blank=True)
    request = models.TextField(_("request"), blank=True)
    reply = models.TextField(_("reply"), blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        indexes = [
            models.Index(fields=["status", "not_before"], name="job_by_status"),
            models.Index(fields=["finished_at"], name="job_by_end"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["repository"], condition=models.Q(status="ongoing"), name="one_job_a_repository"
            ),
            models.UniqueConstraint(
                fields=["endpoint"],
                condition=models.Q(status="ongoing") & ~models.Q(endpoint=""),
                name="one_job_an_endpoint",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.status in (self.Status.ASSIGNED, self.Status.ONGOING)

    @property
    def is_harvest(self) -> bool:
        return self.kind in (self.HARVEST, self.SWEEP)

    @property
    def state(self) -> str:
        return self.get_outcome_display() or self.get_status_display()

    @property
    def percent(self) -> int | None:
        return min(100, 100 * self.received // self.expected) if self.expected else None
