from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import Kind, register


class SearchConfig(AppConfig):
    name = "search"
    verbose_name = _("Search")

    def ready(self) -> None:
        register(Kind("reindex", _("reindex"), "search.reindexing.reindex"))
