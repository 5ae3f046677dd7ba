"""The jobs that fetch a repository's documents, and that discard them."""

import logging
import threading
from contextlib import closing
from datetime import timedelta

from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone

from harvest.jobs.lease import Lease, LeaseLost
from harvest.models import Change, Job, Record
from harvest.oai.failures import Interrupted
from search.fulltext.fetching import Fetcher
from search.fulltext.finding import Found, find_text
from search.fulltext.models import Document, Switch, Text
from search.fulltext.problems import Busy, NoText, Wait
from search.fulltext.survey import BATCH, align
from search.fulltext.tasks import may_fetch
from search.fulltext.texts import packed, source_of
from search.fulltext.turns import let_go
from search.renewal import renew

# After this long a job ends, and the repository that has waited longest gets the next.
TURN = timedelta(minutes=10)
BREATHER = timedelta(seconds=5)
RECORD_SECONDS = 240
RETRIES = [timedelta(hours=hours) for hours in (1, 4, 16, 64, 256)]
RETRY_LASTING, RECHECK = timedelta(days=30), timedelta(days=180)

logger = logging.getLogger(__name__)


def fetch(lease: Lease) -> str | None:
    job = lease.job
    with lease.commit():
        let_go(lease)  # of the host that a killed worker was asking
    switches = Switch.objects.filter(pk=job.arguments["switch"]).select_related("repository")
    try:
        while not lease.should_yield:
            switch = switches.first()
            if not (switch and may_fetch(switch)) or timezone.now() > (job.started_at or job.created_at) + TURN:
                return Job.Outcome.COMPLETE
            due = switch.documents.filter(due_at__lte=timezone.now()).select_related("record").order_by("due_at")
            if not (document := due.first()):
                return Job.Outcome.COMPLETE
            _visit(lease, switch, document)
    except Wait:
        lease.postpone(timezone.now() + BREATHER)
    except Interrupted:
        pass
    finally:
        for switch in switches.all():
            switch.recount()
    return None


def discard(lease: Lease) -> str | None:
    switches = Switch.objects.filter(pk=lease.job.arguments["switch"], is_on=False)
    while not lease.should_yield:
        with lease.commit():
            # From the start of the log again, should it be switched back on.
            if not switches.update(position=0, counts={}):
                return Job.Outcome.COMPLETE
            if not (ids := list(Document.objects.filter(switch__in=switches).values_list("pk", flat=True)[:BATCH])):
                return Job.Outcome.COMPLETE
            lease.job.deleted += _drop_texts(ids)
            Document.objects.filter(pk__in=ids).delete()
    return None


def _visit(lease: Lease, switch: Switch, document: Document) -> None:
    if source_of(document.record.description) != document.source:  # it has changed since the last survey
        with lease.commit():
            align(switch, [Record.objects.get(pk=document.pk)])
        return
    try:
        found = _find(lease, switch, document)
    except NoText as problem:
        _note_failure(lease, document, problem)
    except Busy as busy:
        _note_failure(lease, document, busy.problem)
        raise
    except Wait as wait:
        with lease.commit():
            _unchanged(document).update(due_at=timezone.now() + timedelta(seconds=wait.seconds))
        raise
    else:
        _store(lease, document, found)


def _find(lease: Lease, switch: Switch, document: Document) -> Found:
    with closing(Fetcher(lease, switch.repository)) as fetcher:
        lease.on_interrupt = fetcher.interrupt
        deadline = threading.Timer(RECORD_SECONDS, fetcher.interrupt)
        deadline.daemon = True
        deadline.start()
        try:
            return find_text(document.record.description, fetcher)
        except Interrupted:
            if lease.interrupted.is_set():
                raise
            raise NoText(f"The record took more than the limit of {RECORD_SECONDS} seconds.", may_pass=True) from None
        except (NoText, Wait, LeaseLost, Error):
            raise
        except Exception as error:  # it would otherwise stand first in line for ever
            logger.exception("Looking for the document of record %s crashed", document.pk)
            raise NoText(f"Unexpected error: {error!r}", may_pass=True) from None
        finally:
            deadline.cancel()


def _store(lease: Lease, document: Document, found: Found) -> None:
    stored, now = packed(found.text), timezone.now()
    state = {"url": found.url, "characters": len(found.text), "problem": "", "failures": 0, "tried_at": now}
    with lease.commit():
        lease.job.received += 1
        is_wanted = _unchanged(document).update(status=Document.Status.READ, due_at=now + RECHECK, **state)
        if is_wanted and not Text.objects.filter(pk=document.pk, **stored).exists():
            Text.objects.update_or_create(document=document, defaults={"source": document.source, **stored})
            renew([document.pk], Change.Cause.FULL_TEXT)
            lease.job.added += 1


def _note_failure(lease: Lease, document: Document, problem: NoText) -> None:
    now, may_pass = timezone.now(), problem.may_pass and document.failures < len(RETRIES)
    due_at = now + (RETRIES[document.failures] if may_pass else RETRY_LASTING)
    with lease.commit():
        lease.job.received += 1
        _unchanged(document).update(problem=str(problem), failures=document.failures + 1, tried_at=now, due_at=due_at)
        # A text that we have outlasts a bad day, but not its file's removal.
        if not (may_pass and document.status == Document.Status.READ):
            _unchanged(document).update(status=Document.Status.FAILED, characters=0, url="")
            lease.job.deleted += _drop_texts([document.pk])


def _unchanged(document: Document) -> QuerySet[Document]:
    """Empty if the record has gone, or got other links, while we were fetching."""
    return Document.objects.filter(pk=document.pk, source=document.source)


def _drop_texts(ids: list[int]) -> int:
    texts = Text.objects.filter(pk__in=ids)
    renew(list(texts.values_list("pk", flat=True)), Change.Cause.FULL_TEXT)
    return texts.delete()[0]
