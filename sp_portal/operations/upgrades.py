"""What a new version does besides migrating. The index sees to its own version."""

from pathlib import Path

from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from harvest.metadata.version import CLEANING_VERSION
from harvest.models import LogHead, Repository
from harvest.quality.requests import request_reclean
from sp_portal.operations.models import Upkeep


def back_up_before_migrating() -> Path:
    """Of the backups from one schema only the newest stays, so a migration that keeps failing fills no disk."""
    from sp_portal.operations.archive import new_name, own_folder, write_backup  # most commands never migrate

    reason = f"before-upgrade-{MigrationRecorder(connection).migration_qs.count()}"
    earlier = list(own_folder().glob(f"{reason}-*"))
    write_backup(path := new_name(own_folder(), reason))
    for outdated in earlier:
        outdated.unlink()
    return path


def reclean_if_outdated() -> None:
    if Upkeep.current().cleaning_version >= CLEANING_VERSION:
        return
    with transaction.atomic():
        LogHead.lock()
        for repository in Repository.objects.exclude(status=Repository.Status.RETIRED):
            request_reclean(repository)
        Upkeep.note(cleaning_version=CLEANING_VERSION)
