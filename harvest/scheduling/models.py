"""Periods that the scheduler works out are in seconds."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from harvest.models import Job, Repository
from harvest.scheduling.core.hc import Guard
from harvest.scheduling.core.rules import DAY, Rules

SENSIBLE_PERIOD = [
    MinValueValidator(timedelta(seconds=1), _("Enter at least a second.")),
    MaxValueValidator(timedelta(days=366), _("Enter at most a year.")),
]


class Options(models.Model):
    """One row: what the operator decides."""

    class Policy(models.TextChoices):
        HC = "hc", _("H/C")
        FIXED = "fixed", _("Fixed")
        FRESHNESS = "freshness", _("Freshness")

    policy = models.CharField(
        _("policy"),
        max_length=20,
        choices=Policy,
        default=Rules.policy,
        help_text=_(
            "H/C follows each repository's update period and changes in its share of visits. Fixed uses one "
            "interval for all. Freshness spends the budget where and when readers gain most."
        ),
    )
    budget = models.PositiveIntegerField(
        _("budget"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10_000_000)],
        help_text=_("Harvests a day. Intervals are stretched or shrunk to spend this many. May be left empty."),
    )
    fixed_interval = models.DurationField(
        _("fixed interval"),
        default=timedelta(seconds=Rules.fixed_interval),
        validators=SENSIBLE_PERIOD,
        help_text=_("For the fixed policy without a budget."),
    )
    shortest = models.DurationField(
        _("shortest interval"), default=timedelta(seconds=Rules.shortest), validators=SENSIBLE_PERIOD
    )
    longest = models.DurationField(
        _("longest interval"), default=timedelta(seconds=Rules.longest), validators=SENSIBLE_PERIOD
    )
    window = models.DurationField(
        _("window (Δt)"),
        default=timedelta(seconds=Rules.window),
        validators=[MinValueValidator(timedelta(minutes=1), _("Enter at least a minute.")), SENSIBLE_PERIOD[1]],
        help_text=_("Visits are counted, and intervals adjusted, once in each window."),
    )
    least_visits = models.PositiveIntegerField(
        _("least visits in a window"),
        default=Rules.least_visits,
        validators=[MinValueValidator(1)],
        help_text=_("A window with fewer is merged into the next."),
    )

    class Meta:
        verbose_name = _("scheduling options")
        verbose_name_plural = _("scheduling options")

    def __str__(self) -> str:
        return str(_("Scheduling options"))

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.pk = 1
        super().save(*args, **kwargs)
        # The next tick plans everything again, and owes nothing to the old budget.
        Clock.objects.update(reviewed=None, balance=0)

    @classmethod
    def current(cls) -> "Options":
        return cls.objects.first() or cls(pk=1)

    def clean(self) -> None:
        if self.shortest and self.longest and self.shortest > self.longest:
            raise ValidationError({"longest": _("The longest interval cannot be shorter than the shortest.")})

    def window_end(self, started_at: datetime) -> datetime:
        return datetime.fromtimestamp(self.rules.window_start(started_at.timestamp()), UTC) + self.window

    @property
    def rules(self) -> Rules:
        periods = ("window", "shortest", "longest", "fixed_interval")
        seconds = {name: getattr(self, name).total_seconds() for name in periods}
        return Rules(policy=self.policy, budget=self.budget, least_visits=self.least_visits, **seconds)


class Clock(models.Model):
    """One row: where the scheduler has got to. Whoever changes plans locks it first."""

    ticked_at = models.DateTimeField(null=True)
    window_started_at = models.DateTimeField(default=timezone.now)
    harvests = models.PositiveIntegerField(default=0)  # in the open window

    # The fields of `Pace`.
    reviewed = models.FloatField(null=True)
    repositories = models.PositiveIntegerField(default=0)
    stretch = models.FloatField(default=1)
    balance = models.FloatField(default=0)

    def __str__(self) -> str:
        return str(self.ticked_at)


class PlanQuerySet(models.QuerySet["Plan"]):
    def active(self) -> "PlanQuerySet":
        return self.filter(repository__status=Repository.Status.ACTIVE)

    def harvests_a_day(self) -> float:
        return self.aggregate(rate=models.Sum(DAY / models.F("interval")))["rate"] or 0.0


class Plan(models.Model):
    """A repository's `Standing`, kept between ticks."""

    class Source(models.TextChoices):
        GIVEN = "given", _("set by an admin")
        LEARNED = "learned", _("learned from its changes")
        DECLARED = "declared", _("declared by the repository")
        DEFAULT = "default", _("assumed until it has shown some changes")

    repository = models.OneToOneField(
        Repository, models.CASCADE, primary_key=True, related_name="plan", verbose_name=_("repository")
    )
    pinned = models.DurationField(
        _("pinned interval"),
        null=True,
        blank=True,
        validators=SENSIBLE_PERIOD,
        help_text=_("Harvest at this interval, such as 6h or 2d, whatever the policy, limits and budget say."),
    )
    is_stale = models.BooleanField(default=True, db_default=True)
    log_position = models.BigIntegerField(default=0, db_default=0)
    interrupted_at = models.DateTimeField(null=True)  # when it began to fail, or was paused

    bursts = models.BinaryField(default=b"")
    blind = models.BinaryField(default=b"")
    watched_since = models.FloatField(null=True)
    harvested_at = models.DateTimeField(_("last harvest"), null=True)
    changed_at = models.DateTimeField(_("last change"), null=True)
    is_quiet = models.BooleanField(default=False, db_default=False)
    harvests = models.PositiveIntegerField(default=0)
    rest = models.FloatField(default=0)
    not_before = models.FloatField(default=0)

    new_visits = models.PositiveBigIntegerField(default=0, db_default=0)  # in the open window
    visits = models.PositiveBigIntegerField(default=0)  # carried over from merged windows
    demand = models.FloatField(default=0)
    usual_share = models.FloatField(default=0)
    reference_visits = models.PositiveBigIntegerField(null=True)
    reference_total = models.PositiveBigIntegerField(null=True)
    ratio = models.FloatField(default=1)

    u = models.FloatField(default=DAY)
    u_source = models.CharField(max_length=10, choices=Source, default=Source.DEFAULT)
    interval = models.FloatField(default=DAY)
    due_at = models.DateTimeField(_("next harvest"), default=timezone.now, db_index=True)

    objects = PlanQuerySet.as_manager()

    class Meta:
        verbose_name = _("harvest plan")
        verbose_name_plural = _("harvest plans")

    def __str__(self) -> str:
        return str(self.repository)


class FinishedHarvest(models.Model):
    """A harvest that the scheduler has yet to learn from."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.pk)


class Window(models.Model):
    """A closed observation window."""

    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(unique=True)
    visits = models.PositiveBigIntegerField()  # with those of the windows merged into it
    is_merged = models.BooleanField()  # into the next
    harvests = models.PositiveIntegerField()
    policy = models.CharField(max_length=20, choices=Options.Policy)
    budget = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["-ended_at"]

    def __str__(self) -> str:
        return f"{self.started_at} to {self.ended_at}"


class Adjustment(models.Model):
    """What one window made of one repository, under the names of the H/C model."""

    window = models.ForeignKey(Window, models.CASCADE, related_name="adjustments")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="adjustments", db_index=False)
    new_visits = models.PositiveBigIntegerField()  # DQT less what merged windows brought
    dqt = models.PositiveBigIntegerField()
    e = models.FloatField()
    reference_e = models.FloatField(null=True)
    w = models.FloatField()
    u = models.FloatField()
    d = models.FloatField()
    h = models.FloatField()
    previous_c = models.FloatField()
    c = models.FloatField()
    ar = models.FloatField()
    guards = models.PositiveSmallIntegerField()
    interval = models.FloatField()  # the one in force, after the policy, budget, pin and rest

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "window"], name="one_adjustment_a_window")]

    def __str__(self) -> str:
        return f"{self.repository_id} in window {self.window_id}"

    @property
    def l(self) -> float:  # noqa: E743
        return 1 - self.d

    @property
    def unguarded_c(self) -> float:
        return self.d * self.h + self.l * self.u

    @property
    def acting_guards(self) -> Guard:
        return Guard(self.guards)
