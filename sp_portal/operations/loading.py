"""Fills this installation's database from a backup or another database: all of it, verified, or nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from django.core.management.color import no_style
from django.db import DataError, OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import Timeout

from sp_portal.database import migrate, migration_lock, serve_lock
from sp_portal.operations.archive import Refused
from sp_portal.operations.tables import Migration, Table, Tally, tables_after

# Whatever else a portal holds was made by a user or belongs to a repository.
SIGNS_OF_USE = "auth_user", "harvest_repository", "search_collection", "publish_token"


class Source(Protocol):
    migrations: list[Migration]

    def batches(self, table: Table) -> Iterator[bytes]: ...

    def tally(self, table: Table) -> Tally:
        """Asked once the table's batches have been read."""


@contextmanager
def alone() -> Iterator[None]:
    """Keeps `serve` and new commands from starting."""
    with migration_lock():
        try:
            with serve_lock():
                yield
        except Timeout:
            raise Refused("`serve` is running. Stop it first.") from None


def refuse_company(database: BaseDatabaseWrapper) -> None:
    """Finds what the locks in our data folder cannot: commands that are under way, and other hosts."""
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            try:
                # SQLite leaves WAL mode only if no other connection is open.
                cursor.execute("PRAGMA journal_mode = DELETE")
            except OperationalError:
                pass
            else:
                cursor.execute("PRAGMA journal_mode = WAL")
                return
        else:
            cursor.execute(
                "SELECT count(*) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = current_user"
            )
            if not cursor.fetchone()[0]:
                return
    raise Refused("another process is using the database. Stop every part of the portal, on every host.")


def holds_data() -> bool:
    present = connection.introspection.table_names()
    if present and "django_migrations" not in present:
        raise Refused(f"the database has tables that are not a portal's, such as {present[0]}. Use an empty one.")
    with connection.cursor() as cursor:
        for table in set(SIGNS_OF_USE).intersection(present):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


@contextmanager
def loaded(source: Source) -> Iterator[int]:
    """Gives the number of rows. The block sees today's schema, and is part of the same transaction."""
    tables = tables_after(source.migrations)
    # SQLite lets the schema change in a transaction only if its foreign keys were switched off before.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _start_afresh(source.migrations)
        with _foreign_keys_set_aside():
            for table in tables:
                _copy(source, table)
        _run(*connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]))
        migrate()
        yield sum(source.tally(table).rows for table in tables)


def _start_afresh(migrations: list[Migration]) -> None:
    ours = {table.name for table in tables_after(MigrationLoader(connection).applied_migrations)}
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    if connection.vendor == "sqlite":
        for name in ours.intersection(connection.introspection.table_names()):
            _empty(name)
    _run(*(f'DROP TABLE IF EXISTS "{name}"{cascade}' for name in [*ours, "django_migrations"]))
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    steps = [(step, is_backwards) for step, is_backwards in whole if (step.app_label, step.name) in migrations]
    executor.migrate([], plan=steps)


def _empty(table: str) -> None:
    """A few rows at a time, since SQLite holds in memory all that one statement overwrites."""
    with connection.cursor() as cursor:
        while cursor.execute(f'DELETE FROM "{table}" WHERE rowid IN (SELECT rowid FROM "{table}" LIMIT 500)').rowcount:
            pass


@contextmanager
def _foreign_keys_set_aside() -> Iterator[None]:
    if connection.vendor == "sqlite":
        yield
        connection.check_constraints()
        return
    # Left in place, each would be checked row by row, from a queue that the server holds in memory.
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        cursor.execute(
            "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE contype = 'f' AND connamespace = to_regnamespace(quote_ident(current_schema()))"
        )
        keys = cursor.fetchall()
    _run(*(f"ALTER TABLE {table} DROP CONSTRAINT {name}" for table, name, _ in keys))
    yield
    _run("ANALYZE", *(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}" for table, name, definition in keys))


def _copy(source: Source, table: Table) -> None:
    _run(f'DELETE FROM "{table.name}"')  # what a migration has put there
    try:
        table.write(connection, source.batches(table))
    except DataError as error:
        raise Refused(f"a row of {table.name} does not fit this database: {error}") from error
    expected, found = source.tally(table), table.tally(connection)
    if found != expected:
        raise Refused(
            f"the copy of {table.name} differs from its source: {found.rows:,} rows with the checksum "
            f"{found.checksum:x}, in place of {expected.rows:,} with {expected.checksum:x}."
        )


def _run(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
