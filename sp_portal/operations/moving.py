"""Moves an installation from its SQLite file to the PostgreSQL of DATABASE_URL."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from django.db import connection
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.utils import ConnectionHandler

from sp_portal.database import applied_migrations, mark_as_postgresql, sqlite_file
from sp_portal.operations.archive import Refused
from sp_portal.operations.loading import alone, holds_data, loaded, refuse_company
from sp_portal.operations.tables import Table, Tally


class SQLiteSource:
    def __init__(self, path: Path) -> None:
        options = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
        self.database = DatabaseWrapper(ConnectionHandler({"default": options}).settings["default"], "source")
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        refuse_company(self.database)
        self.database.cursor().execute("BEGIN IMMEDIATE")  # nothing is written that the copy would lack
        self.migrations = applied_migrations(self.database)

    def batches(self, table: Table) -> Iterator[bytes]:
        return table.read(self.database, self.tallies[table.name])

    def tally(self, table: Table) -> Tally:
        return self.tallies[table.name]

    def close(self) -> None:
        self.database.close()


def move() -> dict[str, Tally]:
    if connection.vendor != "postgresql":
        raise Refused("set DATABASE_URL to the empty PostgreSQL database that is to take the data.")
    if not sqlite_file().is_file():
        raise Refused(f"there is no {sqlite_file()}. Set SP_PORTAL_HOME to the installation's data folder.")
    with alone():
        if holds_data():
            raise Refused("the PostgreSQL database holds a portal already. Create an empty one.")
        refuse_company(connection)
        with closing(SQLiteSource(sqlite_file())) as source:
            with loaded(source):
                pass
            mark_as_postgresql()
            return source.tallies
