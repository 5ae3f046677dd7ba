"""Puts a backup in place, and makes up for all that was published after it was taken."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection
from django.utils import timezone
from django_q.models import OrmQ

from harvest.bulk import upsert
from harvest.harvesting.requests import request_harvests
from harvest.jobs.registry import reclaim
from harvest.models import Change, LogHead, LogPosition, Record, Repository, Worker
from harvest.records import HIDDEN, LIVE, UPDATED
from publish.models import Identity
from search.index import status
from search.index.engine import EngineError
from sp_portal.database import keep_private, keep_to_one_database, refuse_unknown
from sp_portal.models import Host
from sp_portal.operations.archive import SUFFIX, Backup, Refused, new_name, own_folder, write_backup
from sp_portal.operations.loading import alone, holds_data, loaded, refuse_company
from sp_portal.operations.lost import make_up_for
from sp_portal.operations.models import Upkeep
from sp_portal.operations.upgrades import reclean_if_outdated

BATCH = 2000
RESTORE = Change.Cause.RESTORE.value

Say = Callable[[str], None]


def restore(backup: Backup, replace: bool, say: Say) -> int:
    """Returns the number of rows."""
    refuse_unknown(backup.migrations, str(backup.path))
    with alone():
        keep_to_one_database()
        replaced = _make_room(replace, say)
        keep_private()
        with loaded(backup) as rows:
            _renew_every_record()
            if replaced:
                make_up_for(replaced)
            _resume_work()
            reclean_if_outdated()
            Upkeep.note(backed_up_at=backup.manifest.taken_at)
        _write_key(backup.manifest.secret_key)
        with suppress(EngineError):  # it would then be found to follow another log
            status.discard_all()
    return rows


def _make_room(replace: bool, say: Say) -> Backup | None:
    """Keeps what is there, and returns that if it can be read."""
    path = new_name(own_folder(), "before-restore")
    if connection.vendor == "postgresql":
        connection.ensure_connection()  # a server that is down is no damaged database
    try:
        is_in_use = holds_data()
        if is_in_use and not replace:
            raise Refused("this installation holds data. Add --replace to back that up and then replace it.")
        refuse_company(connection)
        if not is_in_use:
            return None
        write_backup(path)
    except (DatabaseError, ImproperlyConfigured) as error:
        if connection.vendor != "sqlite":
            raise Refused(f"the database cannot be backed up, so restore into an empty one: {error}") from error
        if not replace:
            raise Refused(f"the database here cannot be read ({error}). Add --replace to set it aside.") from error
        connection.close()
        path = path.with_suffix(".sqlite3")
        for ending in ("-wal", "-shm", ""):
            if (file := Path(f"{connection.settings_dict['NAME']}{ending}")).exists():
                file.rename(f"{path}{ending}")
    say(f"What was here is kept as {path}")
    return Backup(path) if path.suffix == SUFFIX else None


def _renew_every_record() -> None:
    """Nobody knows which records were published differently since the backup, so all are published again.

    Harvesters may also hold cursors that the backup has never heard of. No portal logs a change each microsecond,
    so numbers that go on from its age in microseconds lie beyond them all, even if it was restored before.
    """
    head = LogHead.locked()
    head.at = max(filter(None, [timezone.now(), head.at]))
    head.number = max(head.number, (head.at - Identity.objects.get().created_at) // timedelta(microseconds=1))
    now, after = connection.ops.adapt_datetimefield_value(head.at), 0
    # In batches, since SQLite holds in memory all that one statement overwrites.
    while rows := list(Record.objects.filter(pk__gt=after).order_by("pk").values_list("pk", "status")[:BATCH]):
        # Not by `write_records`, which passes over what was taken down and would carry every description here.
        changes = [
            (number, pk, UPDATED if status == LIVE else HIDDEN, RESTORE, "", now)
            for number, (pk, status) in enumerate(rows, head.number + 1)
        ]
        upsert(Change, "id record_id kind cause note at", changes)
        with connection.cursor() as cursor:
            cursor.execute(
                "UPDATE harvest_record SET last_change = c.id, changed_at = c.at FROM harvest_change c "
                "WHERE c.id > %s AND harvest_record.id = c.record_id AND harvest_record.id BETWEEN %s AND %s",
                [head.number, rows[0][0], rows[-1][0]],
            )
        head.number, after = changes[-1][:2]
    head.save()


def _resume_work() -> None:
    Session.objects.all().delete()  # some were ended after the backup
    OrmQ.objects.all().delete()
    Host.objects.all().delete()
    Worker.objects.all().delete()
    reclaim()
    LogPosition.objects.filter(follower="index").delete()
    # Sweeps, since sweeps may have found since then what no datestamp tells of.
    request_harvests(Repository.objects.all(), sweep=True, scheduled=True)


def _write_key(key: str) -> None:
    draft = settings.HOME / "secret-key.new"
    draft.touch(mode=0o600)
    draft.write_text(key)
    draft.replace(settings.HOME / "secret-key")
