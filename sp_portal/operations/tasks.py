from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from harvest.jobs.queue import assign
from harvest.models import Job, LogHead


def tick() -> None:
    """Runs every minute, and has the tables pruned once a day."""
    recent = Job.objects.filter(
        Q(status__in=[Job.Status.ASSIGNED, Job.Status.ONGOING]) | Q(finished_at__gt=timezone.now() - timedelta(days=1)),
        kind="prune",
    )
    if not recent.exists():
        with transaction.atomic():
            LogHead.lock()  # against another cluster's tick
            if not recent.exists():
                assign("prune")
