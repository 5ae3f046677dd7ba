"""Empties the outbox, by e-mail and signed webhook."""

import hmac
import json
import time
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import F
from django.utils import timezone

from harvest.harvesting.clients import request_headers
from harvest.models import Delivery
from harvest.oai.addresses import AddressRule
from harvest.oai.failures import Failure
from harvest.oai.transport import Limits, Transport

MAX_ATTEMPTS = 12  # the waits double from a minute, so this is about a day and a half
SECONDS_A_ROUND = 40
WEBHOOK_LIMITS = Limits(connect_seconds=5, silence_seconds=10, reply_seconds=15, reply_bytes=1_000_000)


def deliver() -> None:
    due = Delivery.objects.filter(due_at__lte=timezone.now()).order_by("id")
    give_up = time.monotonic() + SECONDS_A_ROUND
    failing = set()
    for delivery in due.select_related("event__repository", "subscription__user")[:1000]:
        if time.monotonic() > give_up:
            break
        if delivery.subscription_id in failing or not _claim(delivery):
            continue
        row = Delivery.objects.filter(pk=delivery.pk)
        try:
            _post(delivery) if delivery.subscription.webhook else _mail(delivery)
        except (Failure, OSError, ValueError) as error:
            failing.add(delivery.subscription_id)
            row.update(problem=str(error))
        else:
            row.update(due_at=None, sent_at=timezone.now(), problem="")


def _claim(delivery: Delivery) -> bool:
    """Books the next try before this one, so that a crash in between costs only a wait."""
    is_last = delivery.attempts + 1 >= MAX_ATTEMPTS
    later = None if is_last else timezone.now() + timedelta(minutes=2**delivery.attempts)
    unclaimed = Delivery.objects.filter(pk=delivery.pk, attempts=delivery.attempts, sent_at=None)
    return bool(unclaimed.update(attempts=F("attempts") + 1, due_at=later))


def _mail(delivery: Delivery) -> None:
    event = delivery.event
    if not delivery.subscription.can_be_sent:
        raise ValueError("There is no longer a mail server or an address.")
    subject = " ".join(f"[{settings.SITE_NAME}] {event}".split())
    body = f"{event.text}\n\n{settings.SITE_URL}{event.path}\n"
    EmailMessage(subject, body, to=[delivery.subscription.address], headers={"Auto-Submitted": "auto-generated"}).send()


def _post(delivery: Delivery) -> None:
    event, subscription = delivery.event, delivery.subscription
    body = json.dumps(
        {
            "id": str(delivery.key),
            "event": event.kind,
            "repository": event.repository and event.repository.slug,
            "time": event.at.isoformat(timespec="seconds"),
            "text": event.text,
            "url": settings.SITE_URL + event.path,
        }
    ).encode()
    signature = hmac.new(subscription.secret.encode(), body, "sha256").hexdigest()
    headers = request_headers() | {"Content-Type": "application/json", "X-SP-Portal-Signature": f"sha256={signature}"}
    transport = Transport(AddressRule(subscription.webhook if subscription.is_private else None), WEBHOOK_LIMITS)
    try:
        reply = transport.send(subscription.webhook, headers, body, follow=False)
    finally:
        transport.close()
    reply.body.close()
    if not 200 <= reply.status < 300:
        raise Failure(f"The webhook answered HTTP {reply.status}.")
