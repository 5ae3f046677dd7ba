from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_migrate, post_save
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import Kind, register
from harvest.planner import describe_tables
from harvest.signals import job_finished


class HarvestConfig(AppConfig):
    name = "harvest"
    verbose_name = _("Harvesting")

    def ready(self) -> None:
        from harvest.harvesting.requests import after_job
        from harvest.notices.events import subscribe_new_admin

        register(Kind("harvest", _("harvest"), "harvest.harvesting.job.run", asks_repository=True))
        register(Kind("sweep", _("sweep"), "harvest.harvesting.job.run", asks_repository=True))
        register(Kind("undo", _("undo removal"), "harvest.withdrawal.undo"))
        register(Kind("retire", _("retire"), "harvest.withdrawal.retire"))
        register(Kind("discard", _("discard store"), "harvest.withdrawal.discard_store"))
        post_migrate.connect(describe_tables, sender=self)
        job_finished.connect(after_job)
        post_save.connect(subscribe_new_admin, sender=settings.AUTH_USER_MODEL)
