"""Which repositories need an operator."""

from datetime import datetime, timedelta

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, TextChoices, Value, When
from django.utils.translation import gettext_lazy as _

from harvest.models import Job, Removal, Worker
from harvest.scheduling.models import Plan

OVERDUE_AFTER, STUCK_AFTER = timedelta(minutes=15), timedelta(hours=1)


class Problem(TextChoices):
    FAILING = "failing", _("failing")
    HELD = "held", _("removal held")
    STUCK = "stuck", _("stuck")
    OVERDUE = "overdue", _("overdue")
    QUIET = "quiet", _("suspiciously quiet")


def troubled_plans(now: datetime) -> QuerySet[Plan]:
    """Active repositories that have a problem, each with its gravest."""
    abandoned = Q(status=Job.Status.ONGOING) & ~Q(worker__in=Worker.objects.alive())
    # Each slice of about a minute moves `not_before` on, so this job hangs, or no worker takes it.
    stalled = Q(not_before__lt=now - STUCK_AFTER)
    open_jobs = Job.objects.open().exclude(repository=None)
    held = Removal.objects.filter(status=Removal.Status.HELD)
    tests = {
        Problem.FAILING: Q(repository__failures__gt=0),
        Problem.HELD: Q(pk__in=held.values("store__repository")),
        Problem.STUCK: Q(pk__in=open_jobs.filter(abandoned | stalled).values("repository")),
        Problem.OVERDUE: Q(due_at__lt=now - OVERDUE_AFTER) & ~Q(pk__in=open_jobs.harvests().values("repository")),
        Problem.QUIET: Q(is_quiet=True),
    }
    failed = Job.objects.harvests().filter(repository=OuterRef("pk"), outcome=Job.Outcome.INCOMPLETE)
    return (
        Plan.objects.active()
        .annotate(
            problem=Case(*(When(test, then=Value(problem.value)) for problem, test in tests.items())),
            gravity=Case(*(When(test, then=rank) for rank, test in enumerate(tests.values()))),
            failure=Case(When(tests[Problem.FAILING], then=Subquery(failed.values("problem")[:1]))),
        )
        .filter(problem__isnull=False)
        .order_by("gravity", "-demand", "pk")
    )
