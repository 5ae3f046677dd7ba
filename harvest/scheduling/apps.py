from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SchedulingConfig(AppConfig):
    name = "harvest.scheduling"
    verbose_name = _("Scheduling")

    def ready(self) -> None:
        from harvest.scheduling import receivers  # noqa: F401
