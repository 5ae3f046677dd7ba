"""Operators' decisions on removals."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from harvest.harvesting.absences import recount
from harvest.harvesting.requests import request_harvest
from harvest.jobs.queue import assign, cancel
from harvest.models import LogHead, Removal, Repository

Status = Removal.Status
MAY_FOLLOW = {
    Status.APPROVED: (Status.HELD, Status.REJECTED, Status.UNDONE),
    Status.REJECTED: (Status.HELD, Status.APPROVED),
    Status.UNDONE: (Status.APPLIED,),
}


def may_become(removal: Removal, status: Status) -> bool:
    return removal.status in MAY_FOLLOW[status] and removal.store.repository.status != Repository.Status.RETIRED


@transaction.atomic
def decide(removal: Removal, status: Status, user: User | None = None) -> bool:
    """Approval starts a sweep, which removes what is still gone. Rejected and undone records stay until approved."""
    LogHead.lock()
    removal.refresh_from_db()
    if not may_become(removal, status):
        return False
    removal.status, removal.decided_at, removal.decided_by = status, timezone.now(), user
    removal.save()
    repository = removal.store.repository
    recount(removal.store)
    if status == Status.APPROVED:
        # Only a list that begins after the approval can act on it.
        for job in repository.jobs.harvests().open():
            cancel(job, "A removal was approved, so a new sweep takes its place.")
        Repository.objects.filter(pk=repository.pk).update(sweep_due_at=timezone.now())
        request_harvest(repository, sweep=True)
    elif removal.absences.filter(original__is_deleted=True).exists():
        assign("undo", repository, removal=removal.pk)
    return True
