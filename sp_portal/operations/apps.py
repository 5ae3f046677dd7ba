from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import Kind, register


class OperationsConfig(AppConfig):
    name = "sp_portal.operations"
    verbose_name = _("Operations")

    def ready(self) -> None:
        from sp_portal.operations import checks  # noqa: F401

        register(Kind("prune", _("pruning"), "sp_portal.operations.pruning.prune"))
