from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import Kind, register
from harvest.signals import job_finished


class SearchConfig(AppConfig):
    name = "search"
    verbose_name = _("Search")

    def ready(self) -> None:
        register(Kind("reindex", _("reindex"), "search.reindexing.reindex"))
        job_finished.connect(_stop_cancelled_rebuild)


def _stop_cancelled_rebuild(job: Any, **kwargs: Any) -> None:
    if job.kind == "reindex" and job.outcome == job.Outcome.CANCELLED:
        from search.reindexing import abandon

        abandon(job)
