import os
import shlex
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from harvest.models import Repository
from search.indexer import IndexingFailed, rebuild
from sp_portal.operations.archive import Backup
from sp_portal.operations.management.base import OperatorCommand
from sp_portal.operations.restoring import restore


class Command(OperatorCommand):
    help = "Restores a backup from either database into this installation, verifies it and rebuilds the index."
    failure = "The restore failed"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="back up the data that is here, then replace it")

    def handle(self, file: Path, replace: bool, **options: Any) -> None:
        backup, say = Backup(file.expanduser()), self.stdout.write
        manifest = backup.manifest
        rows = restore(backup, replace, say)
        say(f"Restored and verified {rows:,} rows, as of {manifest.taken_at:%Y-%m-%d %H:%M} UTC.")
        for name, value in manifest.environment.items():
            if os.environ.get(name) != value:
                say(f"The backed-up portal ran with {name}={shlex.quote(value)}")
        if os.environ.get("SP_PORTAL_SECRET_KEY", manifest.secret_key) != manifest.secret_key:
            say("SP_PORTAL_SECRET_KEY differs from the backup's key, which is now in the data folder's secret-key.")
        if paused := list(
            Repository.objects.filter(registered_at__gt=manifest.taken_at).values_list("slug", flat=True)
        ):
            say(f"Registered after the backup, and now paused until you have checked them: {', '.join(paused)}")
        say("Rebuilding the index.")
        self.stdout.flush()
        try:
            rebuild()
        except IndexingFailed as error:
            raise CommandError(f"The data is restored, but the index is not; `serve` tries again. {error}") from None
        say("Start `serve`. It sweeps every repository for what has changed since.")
