"""Announces events to those who subscribe: one notice for an incident, however long it lasts."""

from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction
from django.urls import reverse

from harvest.models import Delivery, Event, Repository, Subscription

INCIDENTS = (Event.Kind.FAILING, Event.Kind.HELD)


@transaction.atomic
def announce(kind: Event.Kind, repository: Repository | None, text: str, about: models.Model) -> None:
    subscriptions = [
        subscription
        for subscription in Subscription.objects.select_related("user").filter(
            models.Q(repository=None) | models.Q(repository=repository)
        )
        if kind in subscription.kinds and subscription.can_be_sent
    ]
    if kind == Event.Kind.JOB_DONE and not subscriptions:
        return  # the list of jobs already tells it
    path = reverse(f"admin:harvest_{about._meta.model_name}_change", args=[about.pk])
    if Event.objects.open_incidents().filter(kind=kind, repository=repository).update(text=text, path=path):
        return
    event = Event.objects.create(kind=kind, repository=repository, text=text, path=path, is_open=kind in INCIDENTS)
    Delivery.objects.bulk_create(Delivery(event=event, subscription=subscription) for subscription in subscriptions)


def close_incident(kind: Event.Kind, repository: Repository) -> bool:
    return bool(Event.objects.open_incidents().filter(kind=kind, repository=repository).update(is_open=False))


def subscribe_new_admin(instance: User, created: bool, raw: bool, **_: Any) -> None:
    if created and instance.is_superuser and not raw:
        Subscription.objects.create(user=instance)
