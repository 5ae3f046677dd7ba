from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import Kind, register

FETCH, DISCARD = "fulltext", "fulltext-discard"


class FullTextConfig(AppConfig):
    name = "search.fulltext"
    verbose_name = _("Full text")

    def ready(self) -> None:
        register(Kind(FETCH, _("fetch full text"), "search.fulltext.jobs.fetch", asks_repository=True))
        register(Kind(DISCARD, _("discard full text"), "search.fulltext.jobs.discard"))
