from datetime import timedelta

from django.utils import timezone

from access_log.visits import add_visits
from harvest.jobs.queue import assign, claim
from harvest.models import Job, Worker
from harvest.scheduling.windows import close_window
from sp_portal.samples.provider import dublin_core
from tests.factories import make_repository, store_xml

QUIET, BUSY = [281, 102, 250, 217, 150], [282, 200, 251, 385, 150]


def papers_repositories():
    return [make_repository(f"d{n + 1}", update_period=timedelta(hours=u)) for n, u in enumerate([5, 20, 35, 50, 65])]


def window_with(repositories, counts):
    add_visits({repository.pk: count for repository, count in zip(repositories, counts, strict=True)})
    return close_window()


def finish_harvest(repository, datestamps=(), outcome=Job.Outcome.COMPLETE, seconds=0):
    """Ends the repository's open harvest, or a new one, having stored a new record for each datestamp."""
    job = repository.jobs.open().first() or assign(Job.HARVEST, repository)
    Job.objects.filter(pk=job.pk).update(seconds=seconds)
    lease = claim(job, Worker.objects.create(role=Worker.Role.RUNNER, host="tests", pid=1))
    for number, datestamp in enumerate(datestamps):
        text = datestamp if isinstance(datestamp, str) else f"{datestamp:%Y-%m-%dT%H:%M:%SZ}"
        store_xml(repository.primary_store, {f"oai:{job.pk}:{number}": dublin_core(title="A title")}, text)
    lease.finish(outcome)
    return job


def hours_ago(*hours):
    return [timezone.now() - timedelta(hours=each) for each in hours]
