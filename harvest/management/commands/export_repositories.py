from typing import Any

from django.core.management.base import BaseCommand

from harvest.repository_list import export_list


class Command(BaseCommand):
    help = "Writes the list of repositories to standard output as CSV."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        self.stdout.write("".join(export_list()), ending="")
