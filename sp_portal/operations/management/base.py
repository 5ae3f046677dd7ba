from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError
from django.db import Error

from sp_portal.operations.archive import Refused
from sp_portal.operations.masking import masked


class OperatorCommand(BaseCommand):
    """Says in one line what went wrong."""

    requires_system_checks = []
    failure = ""

    def execute(self, *arguments: Any, **options: Any) -> str | None:
        try:
            return super().execute(*arguments, **options)
        except (Refused, ImproperlyConfigured, Error, OSError) as error:
            raise CommandError(masked(f"{self.failure}: {error}")) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
