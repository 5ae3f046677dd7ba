from typing import Any

from sp_portal.database import sqlite_file
from sp_portal.operations.management.base import OperatorCommand
from sp_portal.operations.moving import move


class Command(OperatorCommand):
    help = "Copies the data folder's SQLite database into the empty PostgreSQL of DATABASE_URL, and verifies the copy."
    failure = "Nothing was moved"

    def handle(self, **options: Any) -> None:
        tallies = move()
        for name, tally in tallies.items():
            if tally.rows:
                self.stdout.write(f"{name:<40} {tally.rows:>13,}  {tally.checksum:016x}")
        self.stdout.write(f"All {len(tallies)} tables match in their counts and checksums.")
        self.stdout.write(f"Keep DATABASE_URL set from now on. {sqlite_file()} is no longer used.")
