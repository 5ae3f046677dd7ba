"""A repository's life: registered, moved or changed, paused, retired, resumed."""

from django.db import transaction

from harvest.harvesting.absences import recount
from harvest.harvesting.requests import request_harvest
from harvest.jobs.queue import assign, cancel
from harvest.models import Event, Job, LogHead, Original, Removal, Repository, Retry
from harvest.notices.events import announce, close_incident
from harvest.oai.probe import Profile
from harvest.quality.requests import request_reclean

PROBED = [
    *("admin_email", "granularity", "deleted_record", "declared_update_period"),
    *("offered_formats", "offered_sets", "is_private", "quirks"),
]


def apply_profile(repository: Repository, profile: Profile) -> None:
    repository.admin_email, repository.granularity = profile.admin_email, profile.granularity
    repository.deleted_record, repository.declared_update_period = profile.deleted_record, profile.update_period
    repository.offered_formats, repository.offered_sets = profile.formats, profile.sets


def register(repository: Repository, prefixes: list[str]) -> None:
    """The first of `prefixes` is the primary format."""
    repository.save()
    _keep_stores(repository, prefixes)
    announce(Event.Kind.ADDED, repository, f"It is harvested from {repository.base_url}.", repository)


def reconfigure(repository: Repository, before: Repository, prefixes: list[str]) -> None:
    """Record ids rest on the slug and the OAI identifier, so none of this changes a link."""
    LogHead.lock()
    has_moved, has_new_sets = repository.base_url != before.base_url, set(repository.sets) != set(before.sets)
    old_prefixes = [store.prefix for store in repository.wanted_stores()]
    if not (has_moved or has_new_sets or (prefixes[0], set(prefixes)) != (old_prefixes[0], set(old_prefixes))):
        return
    for job in repository.jobs.harvests().open():
        cancel(job, "The repository's address, sets or formats were changed, so a new job takes its place.")
    _keep_stores(repository, prefixes)
    if prefixes[0] != old_prefixes[0]:
        request_reclean(repository)
    if has_moved or has_new_sets:
        repository.stores.update(watermarks={}, checkpoint=None)  # the next harvest is then a sweep
    request_harvest(repository)


def lacking_in(repository: Repository, prefix: str) -> int:
    """How many live records have no original in that format."""
    held = Original.objects.filter(store__repository=repository, store__prefix=prefix, is_deleted=False)
    return repository.records.live().exclude(pk__in=held.values("record")).count()


def pause(repository: Repository) -> None:
    """Its records stay public. A harvest in progress stops, and goes on from there when resumed."""
    Repository.objects.filter(pk=repository.pk, status=Repository.Status.ACTIVE).update(status=Repository.Status.PAUSED)


@transaction.atomic
def resume(repository: Repository) -> Job | None:
    LogHead.lock()
    for job in repository.jobs.open().filter(kind="retire"):
        cancel(job)
    Repository.objects.filter(pk=repository.pk).update(status=Repository.Status.ACTIVE)
    return request_harvest(repository)


@transaction.atomic
def retire(repository: Repository) -> None:
    """Every record becomes a tombstone. Resuming harvests them back under the same ids."""
    LogHead.lock()
    for job in repository.jobs.open():
        cancel(job, "The repository was retired.")
    Repository.objects.filter(pk=repository.pk).update(status=Repository.Status.RETIRED, failures=0, retry_at=None)
    repository.stores.update(watermarks={}, checkpoint=None)
    Retry.objects.filter(store__repository=repository).delete()
    undecided = Removal.Status.HELD, Removal.Status.APPROVED
    Removal.objects.filter(store__repository=repository, status__in=undecided).update(status=Removal.Status.APPLIED)
    recount(repository.primary_store)
    close_incident(Event.Kind.FAILING, repository)
    assign("retire", repository)


def _keep_stores(repository: Repository, prefixes: list[str]) -> None:
    for job in repository.jobs.open().filter(kind="discard"):
        cancel(job)
        repository.stores.filter(pk=job.arguments["store"]).update(watermarks={}, checkpoint=None)  # part may be gone
    repository.stores.exclude(prefix=prefixes[0]).update(is_primary=False)
    for prefix in prefixes:
        offer = repository.offered_formats.get(prefix, {})
        repository.stores.update_or_create(prefix=prefix, defaults={"is_primary": prefix == prefixes[0], **offer})
    for store in repository.stores.exclude(prefix__in=prefixes):
        assign("discard", repository, store=store.pk)
