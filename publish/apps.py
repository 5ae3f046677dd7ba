from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class PublishConfig(AppConfig):
    name = "publish"
    verbose_name = _("Publishing")

    def ready(self) -> None:
        post_migrate.connect(_create_rows, sender=self)


def _create_rows(**kwargs: Any) -> None:
    """The rows that /oai reads exist from the start, since a request may not wait to write them."""
    from harvest.models import LogHead
    from publish.models import Identity

    if Identity._meta.db_table in connection.introspection.table_names():
        Identity.objects.get_or_create(pk=1)
        LogHead.objects.get_or_create(pk=1)
