"""The django-q2 task that starts the mailing."""

from django.db import transaction

from community.mailing import can_mail, due
from harvest.jobs.queue import assign
from harvest.models import Job, LogHead


def tick() -> None:
    """Runs every minute, on any number of clusters."""
    if can_mail() and due().exists():
        with transaction.atomic():
            LogHead.lock()
            if not Job.objects.open().filter(kind="digests").exists():
                assign("digests")
