"""These may run under the write lock, so they only leave word for the next tick."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from harvest.models import Job, Repository
from harvest.scheduling.models import FinishedHarvest, Plan
from harvest.signals import job_finished


@receiver(job_finished)
def note_harvest(job: Job, **kwargs: Any) -> None:
    if job.is_harvest:
        FinishedHarvest.objects.get_or_create(job=job)


@receiver(post_save, sender=Repository)
def note_edit(instance: Repository, raw: bool, **kwargs: Any) -> None:
    if not raw and not Plan.objects.filter(repository=instance).update(is_stale=True):
        Plan.objects.get_or_create(repository_id=instance.pk)
