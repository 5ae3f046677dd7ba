from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import Kind, register
from harvest.signals import job_finished


class QualityConfig(AppConfig):
    name = "harvest.quality"
    verbose_name = _("Quality")

    def ready(self) -> None:
        from harvest.quality.requests import RECLEAN, VALIDATE, validate_after_sweep

        register(Kind(RECLEAN, _("re-cleaning"), "harvest.quality.recleaning.reclean"))
        register(Kind(VALIDATE, _("validation"), "harvest.quality.validating.validate", asks_repository=True))
        job_finished.connect(validate_after_sweep)
