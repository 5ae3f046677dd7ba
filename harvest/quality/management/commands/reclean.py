from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from harvest.jobs.runner import run_until_closed
from harvest.management.choosing import repositories_named
from harvest.models import Job, Repository
from harvest.quality.requests import request_reclean


class Command(BaseCommand):
    help = "Cleans stored records again, as after an upgrade. Nothing is harvested."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slugs", nargs="*", metavar="SLUG", help="default: every repository")

    def handle(self, slugs: list[str], **options: Any) -> None:
        repositories = repositories_named(slugs) if slugs else Repository.objects.all()
        jobs = run_until_closed([request_reclean(repository) for repository in repositories])
        for job in jobs:
            assert job.repository
            counts = f"{job.received:,} cleaned: {job.updated:,} changed, {job.added:,} added, {job.deleted:,} dropped"
            self.stdout.write(f"{job.repository.slug}: {job.problem or counts}")
        if any(job.outcome != Job.Outcome.COMPLETE for job in jobs):
            raise CommandError("Not every repository was cleaned to the end.")
