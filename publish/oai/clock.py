"""What `responseDate` may say.

A harvester sends it back as `from`. A writer stamps records under the log's lock and commits
them later, so the wall clock may have passed a datestamp that no reader can see yet.
"""

from datetime import UTC, datetime

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from harvest.models import LogHead

# When this process last found the lock free.
_free_at = datetime.min.replace(tzinfo=UTC)


def settled_until(created_at: datetime) -> datetime:
    """A moment before which every datestamp is committed. Call it before reading records. It never waits."""
    global _free_at
    now = timezone.now().replace(microsecond=0)
    if now == _free_at or _lock_is_free():
        _free_at = now
        return now
    # Stamps never fall, so what is being written is no older than the last commit.
    committed = LogHead.objects.values_list("at", flat=True).first() or created_at
    return min(now, max(committed, _free_at))


def _lock_is_free() -> bool:
    if connection.vendor != "sqlite":
        with transaction.atomic():
            return LogHead.objects.select_for_update(skip_locked=True).first() is not None
    with connection.cursor() as cursor:
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            with transaction.atomic():  # BEGIN IMMEDIATE
                return True
        except OperationalError:
            return False
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")
