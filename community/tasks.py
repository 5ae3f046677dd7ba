"""The django-q2 task that starts the mailing."""

from community.mailing import can_mail, due
from harvest.jobs.queue import assign_once


def tick() -> None:
    """Runs every minute, on any number of clusters."""
    if can_mail() and due().exists():
        assign_once("digests")
