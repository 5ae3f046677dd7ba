from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from harvest.repository_list import import_list
from harvest.tables import TableError


class Command(BaseCommand):
    help = "Registers and updates repositories from a CSV file that has at least a base_url column."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--dry-run", action="store_true", help="ask each repository and report, but save nothing")

    def handle(self, file: str, dry_run: bool, **options: Any) -> None:
        try:
            rows = import_list(file, dry_run)
        except TableError as error:
            raise CommandError(error) from None
        for row in rows:
            (self.stderr if row.problems else self.stdout).write(str(row))
        refused = sum(bool(row.problems) for row in rows)
        self.stdout.write("Dry run: nothing was saved." if dry_run else f"Rows imported: {len(rows) - refused}.")
        if refused:
            raise CommandError(f"Rows refused: {refused}.")
