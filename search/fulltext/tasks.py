"""Decides, every minute, whose documents are fetched or discarded next."""

import time

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from harvest.jobs.queue import assign
from harvest.models import Job, LogHead, Repository
from search.fulltext.apps import DISCARD, FETCH
from search.fulltext.models import Document, Switch
from search.fulltext.survey import survey

# Out of the runner's 128 places for jobs that ask a repository.
MOST_JOBS = 4
SURVEY_SECONDS = 2


def tick() -> None:
    deadline = time.monotonic() + SURVEY_SECONDS
    for switch in Switch.objects.filter(is_on=True):
        if survey(switch):
            while time.monotonic() < deadline and survey(switch):
                pass
            switch.recount()
    dispatch()


def switched(switch: Switch) -> None:
    """Starts at once on what the next tick would."""
    survey(switch)
    switch.recount()
    dispatch()


def may_fetch(switch: Switch) -> bool:
    repository = switch.repository
    return switch.is_on and repository.status == Repository.Status.ACTIVE and not repository.is_quiet(timezone.now())


def dispatch() -> None:
    documents = Document.objects.filter(switch=OuterRef("pk"))
    switches = Switch.objects.select_related("repository").order_by(F("served_at").asc(nulls_first=True), "pk")
    unwanted = list(switches.filter(Exists(documents), is_on=False))
    due = list(filter(may_fetch, switches.filter(Exists(documents.filter(due_at__lte=timezone.now())))))
    if not (unwanted or due):
        return
    with transaction.atomic():
        LogHead.lock()
        # The jobs belong to no repository, since a harvest would have to wait for one that did.
        jobs = {(job.kind, job.arguments["switch"]) for job in Job.objects.open().filter(kind__in=[FETCH, DISCARD])}
        for switch in unwanted:
            if (DISCARD, switch.pk) not in jobs:
                assign(DISCARD, switch=switch.pk)
        free = max(0, MOST_JOBS - sum(kind == FETCH for kind, _ in jobs))
        for switch in [switch for switch in due if (FETCH, switch.pk) not in jobs][:free]:
            assign(FETCH, switch=switch.pk)
            Switch.objects.filter(pk=switch.pk).update(served_at=timezone.now())
