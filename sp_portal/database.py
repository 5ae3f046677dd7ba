"""Brings the database to this version before any command uses it."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock, Timeout

from sp_portal.hosts import running_elsewhere
from sp_portal.models import Host
from sp_portal.operations.upgrades import back_up_before_migrating, reclean_if_outdated

_POSTGRESQL_LOCK = 0x5350  # "SP"


def serve_lock() -> FileLock:
    """Held for as long as `serve` runs."""
    return FileLock(settings.HOME / "serve.lock", blocking=False)


def migration_lock() -> FileLock:
    """Every command passes it as it starts."""
    return FileLock(settings.HOME / "migrate.lock")


def sqlite_file() -> Path:
    return settings.HOME / "portal.sqlite3"


def postgresql_mark() -> Path:
    return settings.HOME / "uses-postgresql"


def mark_as_postgresql() -> None:
    postgresql_mark().write_text("This portal's data is in PostgreSQL. Delete this file to use SQLite here.\n")


def keep_to_one_database() -> None:
    """A command that lacks DATABASE_URL would start an empty portal in this folder, and replace the real index."""
    if connection.vendor == "sqlite" and postgresql_mark().exists():
        raise ImproperlyConfigured(
            f"this installation's data is in PostgreSQL. Set DATABASE_URL, or delete {postgresql_mark()} to use SQLite."
        )
    if connection.vendor == "postgresql" and not (sqlite_file().exists() or postgresql_mark().exists()):
        connection.ensure_connection()  # a mistyped URL settles nothing
        mark_as_postgresql()


def prepare() -> None:
    # Even the look is under the lock: two first connections race to switch SQLite to WAL.
    with migration_lock():
        keep_to_one_database()
        keep_private()
        if _is_behind():
            _upgrade(is_new=not connection.introspection.table_names())
        reclean_if_outdated()


def keep_private() -> None:
    """The data folder may have been made by someone else, and open to all. SQLite's side files follow its own."""
    files = [settings.HOME / "secret-key"]
    if connection.vendor == "sqlite":
        files += [Path(f"{connection.settings_dict['NAME']}{ending}") for ending in ("", "-wal", "-shm")]
        if not files[1].exists():
            files[1].touch(mode=0o600)
    for file in files:
        with suppress(OSError):  # absent, or mounted read-only
            if file.stat().st_mode & 0o077:
                file.chmod(0o600)


def applied_migrations(database: BaseDatabaseWrapper) -> list[tuple[str, str]]:
    with database.cursor() as cursor:
        cursor.execute("SELECT DISTINCT app, name FROM django_migrations")
        return _known(MigrationLoader(None), cursor.fetchall(), "the database")


def refuse_unknown(migrations: Iterable[tuple[str, str]], holder: str) -> None:
    _known(MigrationLoader(None), migrations, holder)


def _known(loader: MigrationLoader, migrations: Iterable[tuple[str, str]], holder: str) -> list[tuple[str, str]]:
    replaced = {key for migration in loader.replacements.values() for key in migration.replaces}
    if unknown := sorted(set(migrations) - set(loader.disk_migrations) - replaced):
        raise ImproperlyConfigured(
            f"{holder} was written by a newer version (it has migration {'.'.join(unknown[0])}). "
            "Install that version or a later one."
        )
    return sorted(migrations)


def migrate() -> None:
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    _known(executor.loader, executor.loader.applied_migrations, "the database")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _refuse_other_hosts() -> None:
    if Host._meta.db_table in connection.introspection.table_names() and (hosts := running_elsewhere()):
        raise ImproperlyConfigured(
            f"the database needs an upgrade, but `serve` is using it on {hosts[0].name}. Stop it on every host first."
        )


def _upgrade(is_new: bool) -> None:
    try:
        with serve_lock():
            if connection.vendor == "postgresql":
                # Other hosts cannot see our file lock. Closing the connection releases this one.
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_lock(%s)", [_POSTGRESQL_LOCK])
                if not is_new and _is_behind():  # another host may have been quicker
                    _refuse_other_hosts()
            elif not is_new:
                print("Backing up the database, which this version has to change.", file=sys.stderr)
                print(f"The backup is {back_up_before_migrating()}", file=sys.stderr)
            migrate()
    except Timeout:
        raise ImproperlyConfigured(
            "the database needs an upgrade, but an older `serve` is using it. Stop that one first."
        ) from None
    finally:
        connection.close()
