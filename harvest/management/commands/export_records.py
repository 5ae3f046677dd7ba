from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandParser

from harvest.export import record_json, with_works
from harvest.management.choosing import repositories_named
from harvest.models import Record

PAGE = 1000


class Command(BaseCommand):
    help = "Writes the live records to standard output as JSON Lines."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--repository", metavar="SLUG", help="only this repository's")

    def handle(self, repository: str | None, **options: Any) -> None:
        records = with_works(Record.objects.live()).prefetch_related("repository").order_by("pk")
        if repository:
            records = records.filter(repository=repositories_named([repository])[0])
        encoder, after = msgspec.json.Encoder(), 0
        # By pages: one long read would keep SQLite's write-ahead log growing.
        while page := list(records.filter(pk__gt=after)[:PAGE]):
            self.stdout.write(encoder.encode_lines(map(record_json, page)).decode(), ending="")
            after = page[-1].pk
