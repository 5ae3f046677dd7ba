from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandParser

from harvest.export import record_json, with_works
from harvest.management.choosing import repositories_named
from harvest.models import Record
from harvest.paging import pages

PAGE = 1000


class Command(BaseCommand):
    help = "Writes the live records to standard output as JSON Lines."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--repository", metavar="SLUG", help="only this repository's")

    def handle(self, repository: str | None, **options: Any) -> None:
        records = with_works(Record.objects.live()).prefetch_related("repository")
        if repository:
            records = records.filter(repository=repositories_named([repository])[0])
        encoder = msgspec.json.Encoder()
        for page in pages(records, PAGE):
            self.stdout.write(encoder.encode_lines(map(record_json, page)).decode(), ending="")
