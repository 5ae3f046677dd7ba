"""The job that sends the digests that are due.

A digest's range of works is fixed, and its next try booked, before it is sent. The reader's position moves only
once the mail server has taken it. A death between those two can only repeat that very message, with its Message-ID.
"""

import logging
from contextlib import suppress
from datetime import datetime, timedelta
from smtplib import SMTPRecipientsRefused, SMTPResponseException, SMTPSenderRefused
from typing import Any

from django.core.mail import get_connection
from django.db import Error, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.encoding import force_bytes

from community.arrivals import Horizon, hides_works
from community.digests import compose, gather
from community.mailing import address_of, can_mail, due
from community.models import Reader
from harvest.jobs.lease import Lease
from harvest.models import Job
from search.forms import TypedText
from search.service import IndexUnavailable, current_index

# Mail servers limit how many messages one connection may carry.
READERS_A_CONNECTION = 20
FIRST_WAIT = timedelta(minutes=5)
PAUSE = timedelta(minutes=1)
# After so many tries, a digest goes out with a note in place of a search that keeps failing.
TRIES_FOR_A_SEARCH = 3

logger = logging.getLogger(__name__)


class MailServerDown(Exception):
    """No message would get through, whoever it were for."""


def send_digests(lease: Lease) -> str | None:
    job = lease.job
    if not can_mail():
        job.problem = "Nothing was sent: digests need both EMAIL_URL and SP_PORTAL_URL."
        return Job.Outcome.INCOMPLETE
    job.problem = job.advice = ""
    try:
        while not lease.should_yield:
            if not (readers := list(due()[:READERS_A_CONNECTION])):
                return Job.Outcome.COMPLETE
            _send_batch(readers, Horizon(index) if (index := current_index()) else None, lease)
        return None
    except IndexUnavailable:
        job.problem, job.advice = "The search index is not up to date.", "The digests go out when it is."
    except MailServerDown as error:
        job.problem = f"The mail server takes no mail: {error}"
        job.advice = "Check EMAIL_URL and SP_PORTAL_CONTACT. The digests wait, and none is lost."
    lease.postpone(timezone.now() + PAUSE)
    return None


def _send_batch(readers: list[Reader], horizon: Horizon | None, lease: Lease) -> None:
    server = get_connection()
    try:
        for reader in readers:
            if lease.should_yield:
                return
            if not (horizon and (address := address_of(reader))):
                _as_read(reader).update(due_at=reader.next_mailing(timezone.now()))
                continue
            try:
                server.open()
            except OSError as error:
                raise MailServerDown(error) from error
            with lease.commit():
                until = _claim(reader, horizon)
            if until is not None and not _deliver(reader, address, horizon, until, server):
                _hang_up(server)  # who knows what state it was left in
    finally:
        _hang_up(server)


def _claim(reader: Reader, horizon: Horizon) -> int | None:
    """Where the digest ends; None if another worker was quicker or the reader has changed their mind."""
    until = horizon.after(reader.mailed_until) if reader.mailing_until is None else reader.mailing_until
    now = timezone.now()
    retry_at = min(now + FIRST_WAIT * 2 ** min(reader.attempts, 12), reader.next_mailing(now + FIRST_WAIT) or now)
    if not _as_read(reader).update(mailing_until=until, due_at=retry_at, attempts=reader.attempts + 1):
        return None
    reader.due_at, reader.attempts = retry_at, reader.attempts + 1
    return until


def _deliver(reader: Reader, address: str, horizon: Horizon, until: int, server: Any) -> bool:
    if until > max(horizon.index.position, reader.mailed_until):  # an earlier try saw a newer index
        raise IndexUnavailable
    try:
        news = gather(reader, horizon.index, until)
        if any(each.has_failed for each in news) and reader.attempts < TRIES_FOR_A_SEARCH:
            return False
        message = compose(reader, address, news, until)
        if hides_works(horizon.index, reader.mailed_until, until):
            return False
        if message:
            server.send_messages([message])
    except SMTPSenderRefused as error:
        raise MailServerDown(error) from error
    except (IndexUnavailable, Error):
        raise
    except Exception as error:  # whatever is wrong with one digest, the others go out
        _note_failure(reader, error)
        return False
    with transaction.atomic():
        _as_read(reader).update(due_at=reader.next_mailing(timezone.now()))
        sent = Reader.objects.filter(pk=reader.pk, mailing_until=until)
        sent.update(mailed_until=until, mailing_until=None, attempts=0, problem="")
    return True


def _note_failure(reader: Reader, error: Exception) -> None:
    code, answer = 0, b""
    if isinstance(error, SMTPRecipientsRefused):
        [(code, answer)] = error.recipients.values()
    elif isinstance(error, SMTPResponseException):
        code, answer = error.smtp_code, force_bytes(error.smtp_error)
    # Not the error's text, which may hold the address or the search.
    logger.warning("The digest of account %s was not sent: %s %s", reader.pk, type(error).__name__, code or "")
    due_at: datetime | None = reader.next_mailing(timezone.now()) if code >= 500 else reader.due_at
    problem = f"{code} {answer.decode(errors='replace')}" if code else type(error).__name__
    _as_read(reader).update(problem=TypedText().to_python(problem)[:300], due_at=due_at)


def _as_read(reader: Reader) -> QuerySet[Reader]:
    """The reader's row, unless its mail was claimed, rescheduled or stopped since."""
    return Reader.objects.filter(pk=reader.pk, due_at=reader.due_at, mailed_until=reader.mailed_until)


def _hang_up(server: Any) -> None:
    with suppress(OSError):
        server.close()
