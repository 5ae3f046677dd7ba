import signal
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.template.defaultfilters import filesizeformat

from sp_portal.operations.archive import Backup, Refused, earlier_backups, new_name, own_folder, write_backup
from sp_portal.operations.loading import holds_data
from sp_portal.operations.management.base import OperatorCommand
from sp_portal.operations.models import Upkeep


class Command(OperatorCommand):
    help = "Writes all that a restore needs to one file. The portal may go on running."
    failure = "The backup failed"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "place", nargs="?", metavar="FILE|FOLDER", help="default: the folder backups in the data folder"
        )
        parser.add_argument("--keep", type=int, metavar="N", help="then delete all but this portal's newest N backups")

    def handle(self, place: str | None, keep: int | None, **options: Any) -> None:
        if not holds_data():
            raise Refused(
                f"the installation in {settings.HOME} has no users or repositories. "
                "Set SP_PORTAL_HOME and DATABASE_URL as `serve` has them."
            )
        given = Path(place).expanduser() if place else own_folder()
        if keep is not None and (keep < 1 or given.is_file()):
            raise Refused("--keep needs a folder and a number from 1 up.")
        if keep or (place and place.endswith("/")):
            given.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = new_name(given) if given.is_dir() else given
        if not path.parent.is_dir():
            raise Refused(f"there is no folder {path.parent}.")
        before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the draft is removed
        try:
            manifest = write_backup(path)
        finally:
            signal.signal(signal.SIGTERM, before)
        backup = Backup(path)  # read back, before any older one goes
        Upkeep.note(backed_up_at=manifest.taken_at)
        if keep:
            for old in earlier_backups(backup)[keep - 1 :]:
                old.unlink()
        records = manifest.tallies["harvest_record"].rows
        self.stdout.write(f"Wrote {path} ({records:,} records, {filesizeformat(path.stat().st_size)}).")
        self.stdout.write("It holds the secret key and password hashes. Keep a copy on another machine.")
