from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from harvest.jobs.kinds import Kind, register


class CommunityConfig(AppConfig):
    name = "community"
    verbose_name = _("Communities")

    def ready(self) -> None:
        register(Kind("digests", _("e-mail digests"), "community.delivery.send_digests"))

    def personal_data(self, user: Any) -> dict[str, Any]:
        from community.personal import data_of

        return data_of(user)
