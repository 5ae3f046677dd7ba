from datetime import timedelta

from django.utils import timezone

from harvest.jobs.queue import assign_once
from harvest.models import Job


def tick() -> None:
    """Runs every minute, and has the tables pruned once a day."""
    if not Job.objects.filter(kind="prune", finished_at__gt=timezone.now() - timedelta(days=1)).exists():
        assign_once("prune")
