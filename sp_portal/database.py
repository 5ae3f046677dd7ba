"""Brings the database to this version's schema before any command uses it."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

_POSTGRESQL_LOCK = 0x5350  # "SP"


def serve_lock() -> FileLock:
    """Held for as long as `serve` runs."""
    return FileLock(settings.HOME / "serve.lock", blocking=False)


def prepare() -> None:
    # Even the look is under the lock: two first connections race to switch SQLite to WAL.
    with FileLock(settings.HOME / "migrate.lock"):
        if not _is_behind():
            return
        try:
            with serve_lock():
                _migrate()
        except Timeout:
            raise ImproperlyConfigured(
                "the database needs an upgrade, but an older `serve` is using it. Stop that one first."
            ) from None


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    replaced = {key for migration in loader.replacements.values() for key in migration.replaces}
    if unknown := sorted(set(loader.applied_migrations) - set(loader.disk_migrations) - replaced):
        raise ImproperlyConfigured(
            f"the database was written by a newer version (it has migration {'.'.join(unknown[0])}). "
            "Install that version or a later one."
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def _migrate() -> None:
    try:
        if connection.vendor == "postgresql":
            # Other hosts cannot see our file lock. Closing the connection releases this one.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_lock(%s)", [_POSTGRESQL_LOCK])
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    finally:
        connection.close()
