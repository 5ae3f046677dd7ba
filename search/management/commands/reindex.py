from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db.models import QuerySet

from harvest.jobs.runner import run_until_closed
from harvest.management.progress import now_and_then
from harvest.models import Job
from search.reindexing import request_reindex


class Command(BaseCommand):
    help = "Rebuilds the search index from the database. The old index serves until the new one is ready."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        try:
            [job] = run_until_closed([request_reindex()], now_and_then(self._report))
        except KeyboardInterrupt:
            raise CommandError("Stopped. The next indexer goes on with the rebuild.", returncode=130) from None
        if job.outcome != Job.Outcome.COMPLETE:
            raise CommandError(f"{job.problem} {job.advice}".strip() or "The rebuild was cancelled.")
        self.stdout.write(f"The index was rebuilt from {job.received:,} records in {job.seconds:.1f} s.")

    def _report(self, jobs: QuerySet[Job]) -> None:
        [job] = jobs
        self.stderr.write(f"{job.received:,} of {job.expected or 0:,} records")
